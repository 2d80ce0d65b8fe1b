/** Packages what users install besides the image: the chart, the command and the client. */
@NullMarked
package dev.sandglass.e2e.dist;

import org.jspecify.annotations.NullMarked;
