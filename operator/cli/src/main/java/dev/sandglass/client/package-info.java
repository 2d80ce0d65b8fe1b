/**
 * The Java client. Begin with {@link dev.sandglass.client.Sandglass}.
 */
@NullMarked
package dev.sandglass.client;

import org.jspecify.annotations.NullMarked;
