/** The node as the agent reaches it from its pod: files, programs and processes, with deadlines and failures. */
@NullMarked
package dev.sandglass.node.host;

import org.jspecify.annotations.NullMarked;
