package dev.sandglass.node.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * The agent's two folders, which have the same paths on the node and in its pod.
 *
 * @param data what outlives a reboot
 * @param run what does not
 */
public record NodeFolders(Path data, Path run) {
    public Path programs() {
        return data.resolve("bin");
    }

    public Path engines() {
        return data.resolve("engines");
    }

    public Path snapshots() {
        return data.resolve("snapshots");
    }

    /** Inside {@link #snapshots}, which only root may enter. */
    public Path restores() {
        return snapshots().resolve("restores");
    }

    public Path selfTest() {
        return data.resolve("self-test");
    }

    /** For the copies of containerd's files on which an edit is tried out. */
    public Path trials() {
        return run.resolve("trials");
    }

    public Path wayBack() {
        return data.resolve("way-back");
    }

    public Path selfTestPass() {
        return run.resolve("self-test-passed");
    }

    public Path sandboxes() {
        return run.resolve("sandboxes");
    }

    public Path socket() {
        return run.resolve("agent.sock");
    }

    /** Creates both. Only root may enter {@code run}, which is what guards the socket. */
    public void create() throws IOException {
        Files.createDirectories(data);
        Files.createDirectories(sandboxes());
        Files.setPosixFilePermissions(run, PosixFilePermissions.fromString("rwx------"));
    }
}
