package dev.sandglass.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.launch.Sanitized;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real launcher, with a sentry that is stuck: it has the first release's control page, and never calibrates. */
@Timeout(120)
class SuspensionTest {
    @TempDir
    Path folder;

    private Path launcher;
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
        String script = """
                #!/bin/sh
                while [ "${1#--}" != "$1" ]; do shift 2; done
                echo $1 >> "$0.calls"
                if [ -e "$0.$1" ]; then . "$0.$1"; fi
                """;
        FileTree.replace(runsc, script.getBytes(UTF_8), FileTree.EXECUTABLE);
        Path sandbox = Files.createDirectories(folder.resolve("sandboxes/pod"));
        Files.writeString(
                sandbox.resolve("plan"),
                "runsc %s\ncontrol-page %d\nsentry %d\nsentry-start %d\n"
                        .formatted(
                                runsc,
                                Long.parseLong(stack.substring(0, stack.indexOf('-')), 16),
                                found.pid(),
                                found.startTicks()));
        launcher = Sanitized.launcher();
        suspension = new Suspension(new Host(Path.of("/"), List.of()), launcher, folder, sandbox);
    }

    @AfterEach
    void endSentry() {
        sentry.destroyForcibly();
    }

    private void onRunsc(String verb, String script) throws IOException {
        Files.writeString(folder.resolve("runsc." + verb), script);
    }

    private Process callAsShim(String verb) throws IOException {
        Path bundle = Files.createDirectories(folder.resolve("app"));
        Files.writeString(bundle.resolve("config.json"), "{\"io.kubernetes.cri.sandbox-id\":\"pod\"}");
        ProcessBuilder builder = new ProcessBuilder(
                launcher.toString(), "--root", folder.toString(), "--log", bundle + "/log.json", verb, "app");
        builder.environment().put("SANDGLASS_RUN_FOLDER", folder.toString());
        return builder.start();
    }

    @Test
    void commandWaitsForAResumeThatHasBegun() throws Exception {
        suspension.pause(PauseMode.CONTINUE);
        onRunsc("resume", "while [ -e \"$0.resume\" ]; do sleep 0.05; done");
        FutureTask<Boolean> resume = new FutureTask<>(() -> {
            suspension.resume();
            return suspension.isPaused();
        });
        new Thread(resume).start();
        await().atMost(Duration.ofMinutes(1)).until(suspension::isChanging);

        Process command = callAsShim("exec");
        assertThat(command.waitFor(1500, TimeUnit.MILLISECONDS)).as("ended").isFalse();
        Files.delete(folder.resolve("runsc.resume"));

        assertThat(resume.get()).as("paused").isFalse();
        assertThat(command.waitFor()).isZero();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause\nresume\nexec");
    }

    @Test
    void commandIsRefusedOnceNoResumeHasBegunForASecond() throws Exception {
        suspension.pause(PauseMode.CONTINUE);
        long start = System.nanoTime();

        assertThat(callAsShim("exec").waitFor()).isOne();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(1));
        assertThat(folder.resolve("app/log.json")).content().contains("the sandbox is paused");
        assertThat(folder.resolve("runsc.calls")).hasContent("pause");
    }

    @Test
    void wakingThatWasCutOffIsTakenUp() throws Exception {
        suspension.pause(PauseMode.CONTINUE);
        onRunsc("resume", "kill -KILL $PPID");
        onRunsc("state", "echo '\"status\": \"running\"'");
        assertThat(callAsShim("delete").waitFor()).isEqualTo(137);
        assertThat(suspension.isChanging()).isTrue();

        assertThat(callAsShim("delete").waitFor()).isZero();

        assertThat(suspension.isPaused()).isFalse();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause\nresume\nstate\ndelete");
    }

    @Test
    void resumeThatIsNeverSafeGivesUpWithAReasonAndLeavesTheGuestPaused() throws IOException {
        suspension.pause(PauseMode.FREEZE);

        assertThatThrownBy(suspension::resume).hasMessageContaining("the guest would see the pause");

        assertThat(suspension.isPaused()).isTrue();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause");
    }

    @Test
    void haltOfAnEarlierCaptureHoldsUpTheNextUntilItIsEnded() throws IOException {
        suspension.halt(List.of("app"));
        assertThatThrownBy(suspension::requireSettled).isInstanceOf(Suspension.HeldException.class);

        suspension.pause(PauseMode.CONTINUE);
        assertThatCode(suspension::requireSettled).doesNotThrowAnyException();
    }

    @Test
    void resumeWithARunningClockWaitsForNothing() throws IOException {
        suspension.pause(PauseMode.CONTINUE);
        suspension.resume();

        assertThat(suspension.isPaused()).isFalse();
        assertThat(folder.resolve("runsc.calls")).hasContent("pause\nresume");
    }
}
