/**
 * A sandbox's clock: what users may ask for, its one parser, and what a node has applied.
 */
@NullMarked
package dev.sandglass.api.clock;

import org.jspecify.annotations.NullMarked;
