/** Engines: copies of a stock runsc with the clock hook grafted on. */
@NullMarked
package dev.sandglass.node.engine;

import org.jspecify.annotations.NullMarked;
