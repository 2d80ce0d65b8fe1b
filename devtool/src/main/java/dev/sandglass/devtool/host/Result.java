package dev.sandglass.devtool.host;

/** How a command ended. */
public record Result(int exitCode, String stdout, String stderr) {
    public boolean succeeded() {
        return exitCode == 0;
    }

    /** Both streams, stdout first. */
    public String output() {
        return stdout + stderr;
    }
}
