/**
 * The command's own process: its terminal, its stdout, and what must be done before it exits.
 */
@NullMarked
package dev.sandglass.cli.process;

import org.jspecify.annotations.NullMarked;
