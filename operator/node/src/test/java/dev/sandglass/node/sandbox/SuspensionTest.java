package dev.sandglass.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.HostProcess;
import dev.sandglass.node.launch.Sanitized;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real launcher, with a sentry that is stuck: it never calibrates, and never answers {@code runsc ps}. */
class SuspensionTest {
    @TempDir
    Path folder;

    private Process sentry;
    private Suspension suspension;

    @BeforeEach
    void createSandbox() throws IOException {
        sentry = new ProcessBuilder("sleep", "600").start();
        HostProcess found = HostProcess.find(sentry.pid()).orElseThrow();
        // The unused end of its stack serves as a control page.
        String stack = Files.readAllLines(found.file("maps")).stream()
                .filter(line -> line.endsWith("[stack]"))
                .findFirst()
                .orElseThrow();
        Path runsc = folder.resolve("runsc");
        String script = "#!/bin/sh\n[ $3 = ps ] && exec sleep 600\necho $3 >> \"$0.calls\"\n";
        FileTree.replace(runsc, script.getBytes(UTF_8), FileTree.EXECUTABLE);
        Path sandbox = Files.createDirectory(folder.resolve("pod"));
        Files.writeString(
                sandbox.resolve("plan"),
                "runsc %s\ncontrol-page %d\nsentry %d\nsentry-start %d\n"
                        .formatted(
                                runsc,
                                Long.parseLong(stack.substring(0, stack.indexOf('-')), 16),
                                found.pid(),
                                found.startTicks()));
        Path launcher = Sanitized.launcher();
        suspension = new Suspension(new Host(Path.of("/"), List.of()), launcher, folder, sandbox);
    }

    @AfterEach
    void endSentry() {
        sentry.destroyForcibly();
    }

    @Test
    void resumeThatIsNeverSafeGivesUpWithAReasonAndLeavesTheGuestPaused() throws IOException {
        suspension.pause(PauseMode.FREEZE);

        assertThatThrownBy(suspension::resume).hasMessageContaining("the guest would see the pause");

        assertThat(suspension.isPaused()).isTrue();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause");
    }

    @Test
    void resumeWithARunningClockWaitsForNothing() throws IOException {
        suspension.pause(PauseMode.CONTINUE);
        suspension.resume();

        assertThat(suspension.isPaused()).isFalse();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause\nresume");
    }
}
