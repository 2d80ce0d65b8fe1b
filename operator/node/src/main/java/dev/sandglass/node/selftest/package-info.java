/** Proves, from inside a real sandbox, that an engine keeps the clock that it is given. */
@NullMarked
package dev.sandglass.node.selftest;

import org.jspecify.annotations.NullMarked;
