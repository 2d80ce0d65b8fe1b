/** Snapshots and engines in an S3 bucket that every node reads, and the client for it. */
@NullMarked
package dev.sandglass.node.snapshot.bucket;

import org.jspecify.annotations.NullMarked;
