/** Memory snapshots: writes a checkpoint, checks that it can be restored, and shifts its dates to a new clock. */
@NullMarked
package dev.sandglass.node.snapshot.memory;

import org.jspecify.annotations.NullMarked;
