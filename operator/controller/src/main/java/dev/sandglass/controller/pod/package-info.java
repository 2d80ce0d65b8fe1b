/**
 * How a spec becomes a pod, and what a pod's state means. Nothing here talks to Kubernetes.
 */
@NullMarked
package dev.sandglass.controller.pod;

import org.jspecify.annotations.NullMarked;
