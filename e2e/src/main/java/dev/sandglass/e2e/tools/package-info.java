/** Finds or fetches the programs that a cluster needs. */
@NullMarked
package dev.sandglass.e2e.tools;

import org.jspecify.annotations.NullMarked;
