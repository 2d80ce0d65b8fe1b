/** Gives the node's containerd the runtime handler, and takes it back if containerd cannot load it. */
@NullMarked
package dev.sandglass.node.install;

import org.jspecify.annotations.NullMarked;
