/** Builds container images without Docker or a registry. */
@NullMarked
package dev.sandglass.devtool.image;

import org.jspecify.annotations.NullMarked;
