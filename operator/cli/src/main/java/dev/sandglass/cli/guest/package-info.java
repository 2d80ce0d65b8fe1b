/**
 * The verbs that reach into a guest: its commands, files and logs.
 */
@NullMarked
package dev.sandglass.cli.guest;

import org.jspecify.annotations.NullMarked;
