/**
 * Keeps each SandboxPool's reserve: {@code PoolCache} reads its state, {@code PoolLifecycle} decides, and
 * {@code PoolActions} writes.
 */
@NullMarked
package dev.sandglass.controller.pool;

import org.jspecify.annotations.NullMarked;
