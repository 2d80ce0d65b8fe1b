/**
 * The life of a Sandbox. {@code SandboxObserver} gathers the facts, {@code SandboxLifecycle} decides the next
 * {@code Stage} from them and the {@code Desired} spec, and {@code SandboxActions} writes.
 */
@NullMarked
package dev.sandglass.controller.sandbox;

import org.jspecify.annotations.NullMarked;
