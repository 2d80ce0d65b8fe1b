/** The SandboxClock resource, and what the controller and the nodes tell each other in its status. */
@NullMarked
package dev.sandglass.api.sharedclock;

import org.jspecify.annotations.NullMarked;
