/** The SandboxPool resource. Its CRD is generated from these types. */
@NullMarked
package dev.sandglass.api.pool;

import org.jspecify.annotations.NullMarked;
