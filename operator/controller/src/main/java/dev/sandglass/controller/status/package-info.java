/**
 * What resources tell their users: reasons, conditions and Events.
 */
@NullMarked
package dev.sandglass.controller.status;

import org.jspecify.annotations.NullMarked;
