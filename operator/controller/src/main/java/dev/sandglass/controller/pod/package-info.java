/**
 * How a spec becomes a pod, and what a pod's state means. No Kubernetes calls.
 */
@NullMarked
package dev.sandglass.controller.pod;

import org.jspecify.annotations.NullMarked;
