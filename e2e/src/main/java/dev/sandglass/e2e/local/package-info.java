/** A real Kubernetes cluster in Linux namespaces of its own. */
@NullMarked
package dev.sandglass.e2e.local;

import org.jspecify.annotations.NullMarked;
