/**
 * The specs of resources that are yet to be created. Nothing here talks to a cluster.
 */
@NullMarked
package dev.sandglass.client.internal.draft;

import org.jspecify.annotations.NullMarked;
