/** Turns the spec of a SandboxClock into orders for the nodes, and their answers into its status. */
@NullMarked
package dev.sandglass.controller.clock;

import org.jspecify.annotations.NullMarked;
