/**
 * Hands a pool's members to its leases: {@code LeaseMatcher} pairs them, and {@code LeaseBinder} makes the claim. Who
 * holds a member is written on its pod, as the owner, and nowhere else.
 */
@NullMarked
package dev.sandglass.controller.lease;

import org.jspecify.annotations.NullMarked;
