/**
 * The verbs that create, fork, pause, stop and capture sandboxes, and that create pools of them.
 */
@NullMarked
package dev.sandglass.cli.sandbox;

import org.jspecify.annotations.NullMarked;
