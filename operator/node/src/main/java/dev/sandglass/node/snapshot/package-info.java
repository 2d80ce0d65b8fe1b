/** Captures the sandboxes that the controller orders, and restores the pods that ask for it. */
@NullMarked
package dev.sandglass.node.snapshot;

import org.jspecify.annotations.NullMarked;
