package dev.sandglass.node.engine;

import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** An engine's commands for one sandbox. */
public final class Runsc {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Host host;
    private final List<String> prefix;
    private final String sandboxId;

    /**
     * The commands for a sandbox that may not exist yet.
     *
     * @param root the folder in which runsc keeps the state of its containers
     */
    public Runsc(Host host, Engine engine, List<String> flags, Path root, String sandboxId) {
        this.host = host;
        this.prefix = Stream.concat(Stream.of(engine.runsc().toString(), "--root=" + root), flags.stream())
                .toList();
        this.sandboxId = sandboxId;
    }

    /** The engine with its global flags. */
    public List<String> prefix() {
        return prefix;
    }

    /** Runs a verb with its options on the sandbox, and returns what it printed. */
    public String run(String... verbAndOptions) throws IOException {
        try (Host.Running running = start(verbAndOptions)) {
            return running.output(TIMEOUT);
        }
    }

    public Host.Running start(String... verbAndOptions) throws IOException {
        return host.start(command(List.of(verbAndOptions), List.of(sandboxId)));
    }

    /** Runs a program in the sandbox's first container. */
    public String exec(String... program) throws IOException {
        return host.run(TIMEOUT, command(List.of("exec", sandboxId), List.of(program)));
    }

    private List<String> command(List<String> first, List<String> second) {
        return Stream.of(prefix, first, second).flatMap(List::stream).toList();
    }
}
