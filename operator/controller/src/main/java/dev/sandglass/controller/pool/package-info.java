/**
 * Keeps each SandboxPool's reserve, and hands its members to leases. Who holds a member is written on its pod, as the
 * owner; a {@code Ledger} holds what this process knows of that, and decides who is next.
 */
@NullMarked
package dev.sandglass.controller.pool;

import org.jspecify.annotations.NullMarked;
