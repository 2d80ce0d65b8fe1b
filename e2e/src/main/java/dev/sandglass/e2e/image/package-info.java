/** Builds container images without Docker or a registry. */
@NullMarked
package dev.sandglass.e2e.image;

import org.jspecify.annotations.NullMarked;
