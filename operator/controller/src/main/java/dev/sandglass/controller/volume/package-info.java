/** Gives a Sandbox the volumes of its {@code volumeClaimTemplates}. */
@NullMarked
package dev.sandglass.controller.volume;

import org.jspecify.annotations.NullMarked;
