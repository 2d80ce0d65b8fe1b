/** The sandboxes on this node: what the agent knows of each, and what it reports on their pods. */
@NullMarked
package dev.sandglass.node.sandbox;

import org.jspecify.annotations.NullMarked;
