package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;

/** Ends the connections of {@code kubectl port-forward}, which gVisor cannot save. {@code port_forward.c} is the other side. */
public final class ForwardedPorts {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(5);

    private ForwardedPorts() {}

    /** New ones must be held back. One that does not end in time is left to fail the capture, if it is really there. */
    public static void disconnect(Path sandboxFolder) throws IOException {
        List<Path> pipes = FileTree.list(sandboxFolder).stream()
                .filter(file -> file.getFileName().toString().startsWith("forward."))
                .toList();
        for (Path pipe : pipes) {
            // Opening a pipe for both does not wait for its other end.
            try (FileChannel cut = FileChannel.open(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                cut.write(ByteBuffer.allocate(1));
            } catch (NoSuchFileException ended) {
                // It has ended by itself.
            }
        }
        Deadline deadline = Deadline.after(PATIENCE);
        while (pipes.stream().anyMatch(Files::exists) && !deadline.hasPassed()) {
            Deadline.sleep(POLL);
        }
    }
}
