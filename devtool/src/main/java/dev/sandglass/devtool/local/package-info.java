/** A real Kubernetes cluster in Linux namespaces of its own. */
@NullMarked
package dev.sandglass.devtool.local;

import org.jspecify.annotations.NullMarked;
