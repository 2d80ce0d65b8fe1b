/** The SandboxSnapshot resource, and what controller and node agent tell each other in its status. */
@NullMarked
package dev.sandglass.api.snapshot;

import org.jspecify.annotations.NullMarked;
