/** Finds or fetches the programs that a cluster needs. */
@NullMarked
package dev.sandglass.devtool.tools;

import org.jspecify.annotations.NullMarked;
