/** What a snapshot's data is wherever it is kept: its id, its manifest, and how a capture or a read can fail. */
@NullMarked
package dev.sandglass.node.snapshot.data;

import org.jspecify.annotations.NullMarked;
