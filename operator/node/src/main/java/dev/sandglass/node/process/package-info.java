/** Runs programs on the node from the agent's pod, finds its processes, and limits the wait for them. */
@NullMarked
package dev.sandglass.node.process;

import org.jspecify.annotations.NullMarked;
