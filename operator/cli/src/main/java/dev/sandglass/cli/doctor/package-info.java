/**
 * The checks of {@code sandglass doctor}. They only read, and try things in dry runs.
 */
@NullMarked
package dev.sandglass.cli.doctor;

import org.jspecify.annotations.NullMarked;
