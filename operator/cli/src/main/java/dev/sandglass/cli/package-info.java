/**
 * The sandglass command. Its classes are no API, and change without notice.
 */
@NullMarked
package dev.sandglass.cli;

import org.jspecify.annotations.NullMarked;
