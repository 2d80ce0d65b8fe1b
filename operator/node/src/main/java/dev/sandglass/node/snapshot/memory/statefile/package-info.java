/** Parses gVisor's state file. Whatever a sandbox wrote is read as hostile input. */
@NullMarked
package dev.sandglass.node.snapshot.memory.statefile;

import org.jspecify.annotations.NullMarked;
