/** The agent's side of the launcher's calls: it accepts or refuses each new sandbox, and sets its clock. */
@NullMarked
package dev.sandglass.node.launch;

import org.jspecify.annotations.NullMarked;
