package dev.sandglass.cli;

import java.io.InputStream;
import java.io.OutputStream;

/**
 * What the command was started from.
 *
 * @param name what the user typed to start it
 */
public record Shell(
        String name,
        InputStream stdin,
        OutputStream stdout,
        OutputStream stderr,
        boolean stdinIsTerminal,
        boolean stderrIsTerminal) {}
