package dev.sandglass.client;

/** How a command has ended, and what it printed, read as UTF-8. Output that went to a stream is empty here. */
public record ExecResult(int exitCode, String stdout, String stderr) {}
