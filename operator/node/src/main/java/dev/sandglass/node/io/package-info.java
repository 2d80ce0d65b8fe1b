/** Files that a crash cannot leave half written, the JSON in them, and the message for a failed read or write. */
@NullMarked
package dev.sandglass.node.io;

import org.jspecify.annotations.NullMarked;
