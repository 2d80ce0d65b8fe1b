/**
 * Commands, file copies and logs of a sandbox. It is no API, and changes without notice.
 */
@NullMarked
package dev.sandglass.client.internal.guest;

import org.jspecify.annotations.NullMarked;
