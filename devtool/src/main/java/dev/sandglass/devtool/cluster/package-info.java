/** What every kind of cluster offers, and how Sandglass gets onto one. */
@NullMarked
package dev.sandglass.devtool.cluster;

import org.jspecify.annotations.NullMarked;
