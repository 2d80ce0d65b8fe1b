/** The commands behind {@code make up}, {@code down}, {@code load} and {@code demo}. */
@NullMarked
package dev.sandglass.e2e;

import org.jspecify.annotations.NullMarked;
