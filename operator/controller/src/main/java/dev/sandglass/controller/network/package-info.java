/** Keeps a Sandbox's Service, and the NetworkPolicy behind {@code network: Internet}. */
@NullMarked
package dev.sandglass.controller.network;

import org.jspecify.annotations.NullMarked;
