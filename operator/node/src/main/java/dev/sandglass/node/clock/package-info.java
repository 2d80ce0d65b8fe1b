/** A running sandbox's clock, which the agent sets and reads through the sentry's control page. */
@NullMarked
package dev.sandglass.node.clock;

import org.jspecify.annotations.NullMarked;
