/**
 * Sandboxes for JUnit 5 tests: see {@link dev.sandglass.client.junit.TempSandbox}.
 */
@NullMarked
package dev.sandglass.client.junit;

import org.jspecify.annotations.NullMarked;
