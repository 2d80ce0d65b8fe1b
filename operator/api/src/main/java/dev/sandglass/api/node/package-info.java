/**
 * What controller and node agent tell each other, as labels and annotations on pods and nodes.
 */
@NullMarked
package dev.sandglass.api.node;

import org.jspecify.annotations.NullMarked;
