/** Filesystem snapshots: what one container has changed in its image's files, saved and restored inside the guest. */
@NullMarked
package dev.sandglass.node.snapshot.files;

import org.jspecify.annotations.NullMarked;
