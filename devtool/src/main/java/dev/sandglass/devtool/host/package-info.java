/** The developer's machine: its commands, its files and this clone. */
@NullMarked
package dev.sandglass.devtool.host;

import org.jspecify.annotations.NullMarked;
