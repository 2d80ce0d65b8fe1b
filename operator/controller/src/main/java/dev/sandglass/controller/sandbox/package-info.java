/**
 * The life of a Sandbox: observe, decide, act, report.
 */
@NullMarked
package dev.sandglass.controller.sandbox;

import org.jspecify.annotations.NullMarked;
