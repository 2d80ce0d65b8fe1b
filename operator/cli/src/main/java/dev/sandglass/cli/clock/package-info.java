/**
 * The verbs that show, change and create clocks.
 */
@NullMarked
package dev.sandglass.cli.clock;

import org.jspecify.annotations.NullMarked;
