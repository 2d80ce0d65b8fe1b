/** Writes and reads the data of snapshots within the limits: on the node's disk, or through it in the bucket. */
@NullMarked
package dev.sandglass.node.snapshot.store;

import org.jspecify.annotations.NullMarked;
