/**
 * The options and arguments that several verbs share, and how their values are read.
 */
@NullMarked
package dev.sandglass.cli.options;

import org.jspecify.annotations.NullMarked;
