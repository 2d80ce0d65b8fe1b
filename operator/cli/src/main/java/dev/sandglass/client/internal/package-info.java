/**
 * What the client and the command share. It is no API, and changes without notice.
 */
@NullMarked
package dev.sandglass.client.internal;

import org.jspecify.annotations.NullMarked;
