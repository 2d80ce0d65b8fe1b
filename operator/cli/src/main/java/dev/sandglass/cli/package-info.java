/**
 * The sandglass command and its verbs. Its classes are no API, and change without notice.
 */
@NullMarked
package dev.sandglass.cli;

import org.jspecify.annotations.NullMarked;
