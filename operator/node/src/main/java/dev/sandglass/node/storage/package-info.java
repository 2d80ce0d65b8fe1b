/** Where the data of snapshots is kept: on the node, or in a bucket that every node reads. */
@NullMarked
package dev.sandglass.node.storage;

import org.jspecify.annotations.NullMarked;
