/** Keeps this node's sandboxes on the SandboxClocks that they follow, in step with the other nodes. */
@NullMarked
package dev.sandglass.node.follow;

import org.jspecify.annotations.NullMarked;
