/** containerd's configuration files: where they are, and the edit that adds the runtime handler. */
@NullMarked
package dev.sandglass.node.install.config;

import org.jspecify.annotations.NullMarked;
