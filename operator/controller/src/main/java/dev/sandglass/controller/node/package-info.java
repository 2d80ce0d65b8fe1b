/**
 * What the controller knows of the cluster's nodes. All its reconcilers share one watch.
 */
@NullMarked
package dev.sandglass.controller.node;

import org.jspecify.annotations.NullMarked;
