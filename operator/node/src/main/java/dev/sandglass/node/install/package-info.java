/** Gives the kubelet's containerd the runtime handler, and takes it back at an uninstall or if it does not load. */
@NullMarked
package dev.sandglass.node.install;

import org.jspecify.annotations.NullMarked;
