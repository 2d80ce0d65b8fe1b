/**
 * Commands and file copies in a running sandbox. It is no API, and changes without notice.
 */
@NullMarked
package dev.sandglass.client.internal.guest;

import org.jspecify.annotations.NullMarked;
