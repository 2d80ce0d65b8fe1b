/** Saved sandboxes. Whatever a sandbox wrote is read as hostile input. */
@NullMarked
package dev.sandglass.node.snapshot;

import org.jspecify.annotations.NullMarked;
