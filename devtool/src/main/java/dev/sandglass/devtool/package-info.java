/** The commands behind the Makefile's targets, such as {@code make up}, {@code demo} and {@code dist}. */
@NullMarked
package dev.sandglass.devtool;

import org.jspecify.annotations.NullMarked;
