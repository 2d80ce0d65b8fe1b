/**
 * The controller's process: its client, leader election, health and metrics.
 */
@NullMarked
package dev.sandglass.controller;

import org.jspecify.annotations.NullMarked;
