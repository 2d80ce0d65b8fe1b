/**
 * Keeps each SandboxPool's reserve, and hands its members to leases. Who holds a member is written on its pod, as the
 * owner, and nowhere else.
 *
 * <p>The watches fill a {@code Ledger} for each pool, whose {@code Allotment} pairs the {@code LeaseQueue} of leases with the
 * {@code Roster} of members. Two reconciles act on it: a lease's claims its member at the {@code LeaseDesk}, and the
 * pool's lets the {@code PoolKeeper} create and delete what {@code PoolLifecycle} decides.
 */
@NullMarked
package dev.sandglass.controller.pool;

import org.jspecify.annotations.NullMarked;
