/**
 * What the four resources share: their base class, how a spec is read, and how it describes a pod.
 */
@NullMarked
package dev.sandglass.api.spec;

import org.jspecify.annotations.NullMarked;
