package dev.sandglass.node.snapshot.files;

import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Saves what a container has changed in its own files, and puts that into a new container of the same image.
 *
 * <p>Both happen inside the guest, which alone sees its writable layer. Nothing is ever unpacked on the node.
 */
public final class FileSnapshots {
    private static final Duration LEAST_TIME = Duration.ofMinutes(10);
    private static final Duration MOST_TIME = Duration.ofHours(2);
    private static final long SLOWEST_BYTES_PER_SECOND = 10 << 20;
    private static final int OPEN_GATE = 'G';

    private final Host host;
    private final NativePrograms programs;

    public FileSnapshots(Host host, NativePrograms programs) {
        this.host = host;
        this.programs = programs;
    }

    /**
     * Writes the archive of a container whose processes are halted, or leaves no file. Its clocks may be frozen.
     *
     * @throws ArchiveTooLargeException if the archive would be larger than {@code maxBytes}
     */
    public void capture(GuestContainer container, Path archive, long maxBytes, CaptureGuard guard) throws IOException {
        ContainerConfig config = new ContainerConfig(host, container);
        ImageFolders image = new ImageFolders(config.rootfs());
        try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(archive), GuestHelper.BUFFER_BYTES);
                GuestHelper helper = start(container, config, "pack")) {
            helper.converse(timeFor(maxBytes), (from, to) -> {
                image.listRoot(to);
                new ArchiveCopier(guard.over(from), file, maxBytes, (depth, folder) -> image.list(depth, folder, to))
                        .copy();
            });
        } catch (IOException e) {
            Files.deleteIfExists(archive);
            throw e;
        }
    }

    /** Before {@code runsc create}: makes the container's command wait for {@link #restore}. */
    public void prepareRestore(GuestContainer container) throws IOException {
        new ContainerConfig(host, container).addGate(programs.guest());
    }

    public boolean awaitsRestore(GuestContainer container) throws IOException {
        return new ContainerConfig(host, container).hasGate();
    }

    /**
     * After {@code runsc start}: puts the files in place and lets the container's command run. After a failure the
     * container goes on waiting, until it is killed. A second call changes nothing.
     */
    public void restore(GuestContainer container, Path archive) throws IOException {
        try (InputStream file = Files.newInputStream(archive);
                GuestHelper helper = start(container, new ContainerConfig(host, container), "unpack-at-gate")) {
            helper.converse(timeFor(Files.size(archive)), (from, to) -> {
                ArchiveCopier.copyStored(file, to);
                to.write(OPEN_GATE);
            });
        }
    }

    private GuestHelper start(GuestContainer container, ContainerConfig config, String verb) throws IOException {
        return GuestHelper.start(
                host, programs, container, config.mountsTmp() ? List.of(verb) : List.of(verb, "--own-tmp"));
    }

    private static Duration timeFor(long bytes) {
        return LEAST_TIME.plusSeconds(Math.min(bytes / SLOWEST_BYTES_PER_SECOND, MOST_TIME.toSeconds()));
    }
}
