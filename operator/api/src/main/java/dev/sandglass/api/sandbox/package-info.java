/**
 * The Sandbox resource. Its CRD is generated from these types.
 */
@NullMarked
package dev.sandglass.api.sandbox;

import org.jspecify.annotations.NullMarked;
