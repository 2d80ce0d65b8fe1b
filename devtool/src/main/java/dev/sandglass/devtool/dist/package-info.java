/** Packages what users install: the chart, the command, the client, and the files of a release. */
@NullMarked
package dev.sandglass.devtool.dist;

import org.jspecify.annotations.NullMarked;
