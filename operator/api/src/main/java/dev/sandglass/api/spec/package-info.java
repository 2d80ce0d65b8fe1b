/**
 * What the specs of all resources share: how they are read, and how they describe a pod.
 */
@NullMarked
package dev.sandglass.api.spec;

import org.jspecify.annotations.NullMarked;
