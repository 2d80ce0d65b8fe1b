/** How the reconcilers watch and write, where the client and the SDK leave something to be done. */
@NullMarked
package dev.sandglass.controller.kube;

import org.jspecify.annotations.NullMarked;
