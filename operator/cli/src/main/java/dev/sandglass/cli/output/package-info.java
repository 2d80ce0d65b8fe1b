/**
 * The text that the command prints: tables, summaries, notes and progress.
 */
@NullMarked
package dev.sandglass.cli.output;

import org.jspecify.annotations.NullMarked;
