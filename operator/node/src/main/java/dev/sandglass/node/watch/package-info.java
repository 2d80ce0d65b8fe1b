/** What the agent's reconcilers run on: informers, and a queue that tries failed work again. */
@NullMarked
package dev.sandglass.node.watch;

import org.jspecify.annotations.NullMarked;
