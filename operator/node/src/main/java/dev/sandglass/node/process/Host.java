package dev.sandglass.node.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The node's own file system and programs, as opposed to those of the agent's container. */
public final class Host {
    private static final List<String> PATH =
            List.of("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin");
    private static final int MAX_LINKS = 40;
    private static final int MAX_OUTPUT_BYTES = 64 * 1024;

    private final Path root;
    private final List<String> entry;

    /**
     * A node that is reached through a folder and a program.
     *
     * @param root where the agent sees the node's root folder
     * @param entry the command that runs its further arguments on the node
     */
    public Host(Path root, List<String> entry) {
        this.root = root;
        this.entry = List.copyOf(entry);
    }

    /** The node of a privileged pod with {@code hostPID}. */
    public static Host ofInit(NativePrograms programs) {
        return new Host(Path.of("/proc/1/root"), List.of(programs.host().toString(), "run"));
    }

    /** Where the agent finds the file that the node calls {@code path}. */
    public Path file(Path path) throws IOException {
        return underRoot(realPath(path));
    }

    /** The node's name for a file, without links. The kernel would resolve an absolute link in the agent's root. */
    public Path realPath(Path path) throws IOException {
        Deque<Path> remaining = new ArrayDeque<>();
        path.forEach(remaining::add);
        Path resolved = Path.of("/");
        for (int links = 0; !remaining.isEmpty(); ) {
            Path next = resolved.resolve(remaining.remove()).normalize();
            if (next.getNameCount() == 0 || !Files.isSymbolicLink(underRoot(next))) {
                resolved = next;
                continue;
            }
            if (++links > MAX_LINKS) {
                throw new FileSystemException(path.toString(), null, "too many levels of symbolic links");
            }
            Path target = Files.readSymbolicLink(underRoot(next));
            for (int i = target.getNameCount() - 1; i >= 0; i--) {
                remaining.addFirst(target.getName(i));
            }
            resolved = target.isAbsolute() ? Path.of("/") : resolved;
        }
        return resolved;
    }

    private Path underRoot(Path absolute) {
        return root.resolve(absolute.toString().substring(1));
    }

    /** The node's path of a program in one of the usual folders. */
    public Optional<Path> findProgram(String name) throws IOException {
        for (String folder : PATH) {
            Path candidate = Path.of(folder, name);
            if (Files.isRegularFile(file(candidate))) {
                return Optional.of(candidate);
            }
        }
        return Optional.empty();
    }

    /** Runs a program on the node and returns what it printed, or fails with that as the cause. */
    public String run(Duration timeout, List<String> command) throws IOException {
        try (Running running = start(command)) {
            return running.output(timeout);
        }
    }

    /** How a program ended. */
    public record Ending(int exitCode, String output) {}

    /** Runs a program that must not be cut short: it is left to run on after a timeout, or when the agent stops. */
    public Ending runToItsEnd(Duration timeout, List<String> command) throws IOException {
        Running running = start(command);
        try {
            running.succeeds(timeout);
            return new Ending(running.process.exitValue(), running.printed());
        } finally {
            Files.deleteIfExists(running.output);
        }
    }

    /** Starts a program on the node, with a clean environment and no input. */
    public Running start(List<String> command) throws IOException {
        // A file, not a pipe: the processes that runsc leaves running would hold a pipe open.
        Path output = Files.createTempFile("sandglass", ".out");
        try {
            ProcessBuilder builder = builder(command)
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            return new Running(describe(command), builder.start(), output);
        } catch (IOException e) {
            Files.delete(output);
            throw e;
        }
    }

    /** Starts a program on the node, with a clean environment and pipes for its input, output and errors. */
    public Process startPiped(List<String> command) throws IOException {
        return builder(command).start();
    }

    private ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(entry.stream(), command.stream()).toList());
        builder.environment().clear();
        builder.environment().put("PATH", String.join(":", PATH));
        return builder;
    }

    private static String describe(List<String> command) {
        Stream<String> words = command.stream().skip(1).filter(word -> !word.startsWith("-"));
        return Stream.concat(Stream.of(new File(command.get(0)).getName()), words)
                .collect(Collectors.joining(" "));
    }

    /** A program that runs on the node. Closing it ends the program. */
    public static final class Running implements Closeable {
        private final String name;
        private final Process process;
        private final Path output;

        private Running(String name, Process process, Path output) {
            this.name = name;
            this.process = process;
            this.output = output;
        }

        public long pid() {
            return process.pid();
        }

        /** Waits for the program's success. */
        public String output(Duration timeout) throws IOException {
            if (!succeeds(timeout)) {
                throw new IOException("`" + name + "` exited with " + process.exitValue() + ": " + printed());
            }
            return printed();
        }

        /** Waits for the program's end. */
        public boolean succeeds(Duration timeout) throws IOException {
            if (!endsWithin(timeout)) {
                throw new IOException("`" + name + "` did not end within " + timeout.toSeconds() + " s");
            }
            return process.exitValue() == 0;
        }

        public boolean endsWithin(Duration timeout) throws InterruptedIOException {
            try {
                return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                throw Deadline.interrupted();
            }
        }

        private String printed() throws IOException {
            try (InputStream in = Files.newInputStream(output)) {
                return new String(in.readNBytes(MAX_OUTPUT_BYTES), UTF_8).strip();
            }
        }

        @Override
        public void close() throws IOException {
            process.destroyForcibly();
            Files.deleteIfExists(output);
        }
    }
}
