/** The developer's machine: its commands, its files and this clone. */
@NullMarked
package dev.sandglass.e2e.host;

import org.jspecify.annotations.NullMarked;
