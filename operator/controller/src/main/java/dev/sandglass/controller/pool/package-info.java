/**
 * Keeps each SandboxPool's reserve, and hands its members to leases. Who holds a member is written on its pod, as the
 * owner, and nowhere else.
 *
 * <p>The watches fill a {@code Ledger} for each pool, whose {@code Allotment} pairs the {@code Line} of leases with the
 * {@code Roster} of members. Two reconciles act on it: a lease's claims its member at the {@code Desk}, and the
 * pool's lets the {@code Keeper} create and delete what {@code PoolLifecycle} decides.
 */
@NullMarked
package dev.sandglass.controller.pool;

import org.jspecify.annotations.NullMarked;
