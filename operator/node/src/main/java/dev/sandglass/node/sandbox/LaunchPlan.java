package dev.sandglass.node.sandbox;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the launcher follows for a sandbox. {@code plan.c} is the other side.
 *
 * @param sentry null until the sandbox's clock has been set
 */
public record LaunchPlan(
        Engine engine, List<String> flags, @Nullable HostProcess sentry, boolean hideNetSysctls, Start start) {
    private static final String FILE = "plan";
    private static final String RUNSC = "runsc ";
    private static final String RESTORES_FILES = "restores-files ";

    /** What the sandbox's containers start from. */
    public sealed interface Start {}

    public record FromImages() implements Start {}

    public record FromFiles() implements Start {}

    /**
     * A checkpoint that has been re-timed for this sandbox.
     *
     * @param containers how many it holds, with the sandbox's own
     */
    public record FromMemory(Path checkpoint, int containers) implements Start {}

    public LaunchPlan(Engine engine, List<String> flags, @Nullable HostProcess sentry) {
        this(engine, flags, sentry, false, new FromImages());
    }

    /** Whether the plan in a sandbox's folder starts from files. */
    static boolean restoresFilesIn(Path folder) throws IOException {
        return linesIn(folder).anyMatch((RESTORES_FILES + true)::equals);
    }

    static boolean isIn(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    /** The digest of the engine that the launcher runs for the sandbox in this folder; empty if the plan names none. */
    static Optional<String> engineIn(Path folder) throws IOException {
        return linesIn(folder)
                .filter(line -> line.startsWith(RUNSC))
                .findFirst()
                .map(line -> Engine.digestOf(Path.of(line.substring(RUNSC.length()))));
    }

    private static Stream<String> linesIn(Path folder) throws IOException {
        return FileTree.readIfPresent(folder.resolve(FILE)).orElse("").lines();
    }

    /** Writes it into the sandbox's folder. */
    public void writeTo(Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add(RUNSC + engine.runsc());
        flags.forEach(flag -> lines.add("flag " + flag));
        lines.add("control-page " + engine.controlAddress());
        if (sentry != null) {
            lines.add("sentry " + sentry.pid());
            lines.add("sentry-start " + sentry.startTicks());
        }
        lines.add("hide-net-sysctls " + hideNetSysctls);
        lines.add(RESTORES_FILES + (start instanceof FromFiles));
        if (start instanceof FromMemory memory) {
            lines.add("checkpoint " + memory.checkpoint());
            lines.add("checkpoint-size " + memory.containers());
        }
        FileTree.replace(Files.createDirectories(folder).resolve(FILE), String.join("\n", lines) + "\n");
    }
}
