package dev.sandglass.node.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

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

    public Path configBackup() {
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

    /** Deletes what is the agent's. The data folder may hold other files, or be a link or a disk that is not. */
    public void deleteFrom(Host host) throws IOException {
        FileTree.delete(host.file(run));
        Path folder = host.file(data);
        for (Path own : List.of(programs(), engines(), snapshots(), selfTest(), configBackup())) {
            FileTree.delete(folder.resolve(own.getFileName()));
        }
        boolean mounted = Files.readString(host.file(Path.of("/proc/1/mounts")), ISO_8859_1)
                .contains(" " + data + " ");
        if (!mounted
                && host.realPath(data).equals(data)
                && FileTree.list(folder).isEmpty()) {
            Files.deleteIfExists(folder);
        }
    }
}
