/** A small client for an S3 bucket, which knows nothing of snapshots. */
@NullMarked
package dev.sandglass.node.bucket;

import org.jspecify.annotations.NullMarked;
