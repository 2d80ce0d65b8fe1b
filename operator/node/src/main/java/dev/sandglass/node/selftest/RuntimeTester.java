package dev.sandglass.node.selftest;

import dev.sandglass.node.engine.EngineSource;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.install.NodeFolders;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the gVisor that the node is set to use into a proven runtime, anew whenever its files change. */
public final class RuntimeTester {
    private static final Logger LOG = LoggerFactory.getLogger(RuntimeTester.class);
    private static final Duration FIRST_BACK_OFF = Duration.ofSeconds(5);
    private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(10);

    /**
     * The administrator's choices.
     *
     * @param runsc {@code auto}, {@code image}, or a path on the node
     */
    public record Choices(String runsc, Path imageRunsc, String platform) {}

    private record Proof(String fingerprint, TestedRuntime runtime) {}

    /** A failed try. It stands until the files change or the wait is over, as a self-test is no small load. */
    private record Failure(String fingerprint, String cause, Duration backOff, Deadline nextTry) {}

    private final Host host;
    private final NativePrograms programs;
    private final NodeFolders folders;
    private final EngineStore engines;
    private final Choices choices;
    private @Nullable Proof proof;
    private @Nullable Failure failure;

    public RuntimeTester(
            Host host, NativePrograms programs, NodeFolders folders, EngineStore engines, Choices choices) {
        this.host = host;
        this.programs = programs;
        this.folders = folders;
        this.engines = engines;
        this.choices = choices;
    }

    public TestedRuntime prove() throws IOException {
        Platform platform = Platform.parse(choices.platform());
        EngineSource source = EngineSource.choose(choices.runsc(), host, choices.imageRunsc());
        String fingerprint = source.fingerprint();
        if (proof != null && proof.fingerprint().equals(fingerprint)) {
            return proof.runtime();
        }
        Failure last = failure != null && failure.fingerprint().equals(fingerprint) ? failure : null;
        if (last != null && !last.nextTry().hasPassed()) {
            throw new IOException(last.cause());
        }
        try {
            TestedRuntime runtime = new TestedRuntime(engines.build(source, NativePrograms.hook()), platform);
            testOncePerBoot(source, runtime);
            proof = new Proof(fingerprint, runtime);
            return runtime;
        } catch (IOException e) {
            Duration backOff = last == null
                    ? FIRST_BACK_OFF
                    : Collections.min(List.of(last.backOff().multipliedBy(2), LONGEST_BACK_OFF));
            failure = new Failure(fingerprint, Causes.of(e), backOff, Deadline.after(backOff));
            throw e;
        }
    }

    private void testOncePerBoot(EngineSource source, TestedRuntime runtime) throws IOException {
        String subject = runtime.engine().digest() + " " + runtime.platform().flags();
        if (FileTree.readIfPresent(folders.selfTestPass()).equals(Optional.of(subject))) {
            return;
        }
        LOG.info("Testing {}, version {}", source.name(), runtime.engine().version());
        try {
            new SelfTest(host, programs, folders.selfTest(), runtime.engine(), runtime.platform()).run();
        } catch (IOException e) {
            throw new IOException(
                    "%s (version %s) failed the self-test: %s. Install gVisor 20240729 or later, or set agent.runsc=image"
                            .formatted(source.name(), runtime.engine().version(), Causes.of(e)),
                    e);
        }
        FileTree.replace(folders.selfTestPass(), subject);
    }
}
