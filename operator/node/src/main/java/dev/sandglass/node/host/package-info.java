/** The node as the agent reaches it from its pod: files, programs, processes and clocks. */
@NullMarked
package dev.sandglass.node.host;

import org.jspecify.annotations.NullMarked;
