/**
 * Reads a kubeconfig as kubectl does, since Fabric8 ignores some of its fields. It is no API, and changes without notice.
 */
@NullMarked
package dev.sandglass.client.internal.kubeconfig;

import org.jspecify.annotations.NullMarked;
