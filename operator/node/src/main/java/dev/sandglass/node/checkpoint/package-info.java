/** Saved sandboxes. Whatever a sandbox wrote is read as hostile input. */
@NullMarked
package dev.sandglass.node.checkpoint;

import org.jspecify.annotations.NullMarked;
