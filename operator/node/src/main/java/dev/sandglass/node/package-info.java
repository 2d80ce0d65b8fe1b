/** The node agent: it prepares its node, sets each sandbox's clock, and reports what it has applied. */
@NullMarked
package dev.sandglass.node;

import org.jspecify.annotations.NullMarked;
