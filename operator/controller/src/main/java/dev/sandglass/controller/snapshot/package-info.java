/** Orders each SandboxSnapshot's capture from its node, reports on it, and holds it while it is being restored. */
@NullMarked
package dev.sandglass.controller.snapshot;

import org.jspecify.annotations.NullMarked;
