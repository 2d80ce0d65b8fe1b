package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher, with sanitizers, between a scripted agent and a runsc that only notes its calls. */
@Timeout(120)
class LauncherTest {
    @TempDir
    Path folder;

    private Path launcher;
    private Path runsc;

    private record Outcome(int code, String loggedError) {}

    @BeforeEach
    void createNode() throws IOException {
        launcher = Sanitized.launcher();
        runsc = folder.resolve("runsc");
        FileTree.replace(
                runsc, "#!/bin/sh\nshift 7\necho \"$@\" >> \"$0.calls\"\n".getBytes(UTF_8), FileTree.EXECUTABLE);
    }

    private void bundle(String id, String sandbox) throws IOException {
        String decoy = ",\"io.kubernetes.cri.sandbox-id\":\"other\"";
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("process", Map.of("env", List.of(decoy)));
        config.put("annotations", Map.of("io.kubernetes.cri.sandbox-id", sandbox));
        Files.writeString(Files.createDirectories(folder.resolve(id)).resolve("config.json"), Json.write(config));
    }

    private void plan(String sandbox, String more) throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("sandboxes/" + sandbox)).resolve("plan"),
                "runsc " + runsc + "\nflag --platform=ptrace\n" + more);
    }

    private Process start(String id, String... command) throws IOException {
        List<String> words = new ArrayList<>(List.of(
                launcher.toString(),
                "--root",
                "/root-of-runsc",
                "--log",
                folder + "/" + id + "/log.json",
                "--log-format",
                "json"));
        words.addAll(List.of(command));
        ProcessBuilder builder =
                new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("SANDGLASS_RUN_FOLDER", folder.toString());
        builder.environment().put("SANDGLASS_START_SECONDS", "1");
        return builder.start();
    }

    private Outcome outcome(String id, Process process) throws Exception {
        int code = process.waitFor();
        return new Outcome(
                code,
                Json.tree(FileTree.readIfPresent(folder.resolve(id + "/log.json"))
                                .orElse("{}"))
                        .path("msg")
                        .asText());
    }

    private List<String> calls() throws IOException {
        return FileTree.readIfPresent(folder.resolve("runsc.calls"))
                .orElse("")
                .lines()
                .toList();
    }

    private interface Agent {
        void serve(LauncherCall call) throws IOException;
    }

    private Outcome createWith(Agent agent) throws Exception {
        bundle("pod", "pod");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(folder.resolve("agent.sock")));
            Process create = start("pod", "create", "pod");
            try (SocketChannel connection = listener.accept()) {
                LauncherCall call =
                        new LauncherCall(Channels.newInputStream(connection), Channels.newOutputStream(connection));
                assertThat(List.of(call.line(), call.id(), call.path(), call.path()))
                        .containsExactly("create", "pod", Path.of("/root-of-runsc"), folder.resolve("pod"));
                agent.serve(call);
            }
            return outcome("pod", create);
        }
    }

    @Test
    void sandboxIsCreatedOnceTheAgentHasSetItsClock() throws Exception {
        Outcome outcome = createWith(call -> {
            plan("pod", "");
            call.agree();
            assertThat(call.pid()).isPositive();
            call.agree();
        });

        assertThat(outcome).isEqualTo(new Outcome(0, ""));
        assertThat(calls()).containsExactly("create pod");
    }

    @Test
    void refusalReachesTheShimsLogWordForWordAndRunscNeverRuns() throws Exception {
        Outcome outcome = createWith(call -> call.refuse("offset \"1\\M\" is\nambiguous ±"));

        assertThat(outcome).isEqualTo(new Outcome(1, "sandglass: offset \"1\\M\" is ambiguous ±"));
        assertThat(calls()).isEmpty();
    }

    @Test
    void sandboxWhoseClockWasNotConfirmedIsDeleted() throws Exception {
        Outcome outcome = createWith(call -> {
            plan("pod", "");
            call.agree();
            call.pid();
        });

        assertThat(outcome).isEqualTo(new Outcome(1, "sandglass: the node agent stopped before it answered"));
        assertThat(calls()).containsExactly("create pod", "delete --force pod");
    }

    @Test
    void sandboxWithoutAClockIsNotStarted() throws Exception {
        bundle("pod", "pod");
        plan("pod", "");

        assertThat(outcome("pod", start("pod", "start", "pod")).loggedError()).contains("clock has not been set");
        assertThat(calls()).isEmpty();
    }

    @Test
    void sandboxIsRestoredInPlaceOfItsStartAndTakesNoCommandUntilAllContainersAreBack() throws Exception {
        bundle("pod", "pod");
        bundle("app", "pod");
        plan("pod", "sentry 4242\ncheckpoint /saved\ncheckpoint-size 2\n");

        assertThat(outcome("pod", start("pod", "start", "pod")).code()).isZero();

        assertThat(outcome("app", start("app", "exec", "app")).loggedError()).contains("still being restored");
        assertThat(calls()).containsExactly("restore --detach --bundle " + folder + "/pod --image-path /saved pod");
        Files.createFile(folder.resolve("sandboxes/pod/restored.app"));
        assertThat(outcome("app", start("app", "exec", "app")).code()).isZero();
    }

    @Test
    void slowFilesOutlastTheStartAndHoldBackCommands() throws Exception {
        bundle("app", "pod");
        plan("pod", "sentry 4242\nrestores-files true\n");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(folder.resolve("agent.sock")));
            Process create = start("app", "create", "--pid-file", folder + "/pid", "app");
            try (SocketChannel connection = listener.accept()) {
                expect(connection, "prepare").agree();
            }
            assertThat(outcome("app", create)).isEqualTo(new Outcome(0, ""));

            Process started = start("app", "start", "app");
            try (SocketChannel connection = listener.accept()) {
                LauncherCall fill = expect(connection, "fill");
                assertThat(outcome("app", started)).isEqualTo(new Outcome(0, ""));
                assertThat(outcome("app", start("app", "exec", "app")).loggedError())
                        .contains("still being restored");
                fill.agree();
            }
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> calls().contains("wait app"));
        assertThat(outcome("app", start("app", "exec", "app")).code()).isZero();
    }

    private static LauncherCall expect(SocketChannel connection, String verb) throws IOException {
        LauncherCall call = new LauncherCall(Channels.newInputStream(connection), Channels.newOutputStream(connection));
        assertThat(call.line()).isEqualTo(verb);
        return call;
    }

    @Test
    void failedRestoreLeavesRunscsWordsForAnAgentThatIsAway() throws Exception {
        bundle("pod", "pod");
        plan("pod", "sentry 4242\ncheckpoint /saved\ncheckpoint-size 2\n");
        Files.writeString(runsc, "#!/bin/sh\necho '{\"msg\": \"no such mount\"}' > \"$5\"\nexit 1\n");

        assertThat(outcome("pod", start("pod", "start", "pod"))).isEqualTo(new Outcome(1, "no such mount"));

        assertThat(folder.resolve("sandboxes/pod/restore-error")).content().contains("no such mount");
        assertThat(folder.resolve("sandboxes/pod/restored.pod")).doesNotExist();
    }

    @Test
    void laterCallsFollowTheirSandboxsPlanWithoutAnAgent() throws Exception {
        bundle("app", "pod");
        plan("pod", "sentry 4242\n");

        for (String verb : List.of("exec", "kill", "delete")) {
            assertThat(outcome("app", start("app", verb, "app")).code()).isZero();
        }
        assertThat(calls()).containsExactly("exec app", "kill app", "delete app");
    }

    @Test
    void containerHoldsItsSandboxFromItsCreationToItsStart() throws Exception {
        bundle("app", "pod");
        plan("pod", "sentry " + ProcessHandle.current().pid() + "\n");
        Path hold = folder.resolve("sandboxes/pod/hold.app");

        assertThat(outcome("app", start("app", "create", "--pid-file", folder + "/app/init.pid", "app")))
                .isEqualTo(new Outcome(0, ""));
        boolean held = Files.exists(hold);
        assertThat(outcome("app", start("app", "start", "app")).code()).isZero();

        assertThat(held).isTrue();
        assertThat(hold).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"stand-in.sock", "init.pid"})
    void failedCreationLeavesNoHold(String blocked) throws Exception {
        bundle("app", "pod");
        plan("pod", "sentry " + ProcessHandle.current().pid() + "\n");
        Files.createDirectory(folder.resolve("app/" + blocked));

        Outcome outcome = outcome("app", start("app", "create", "--pid-file", folder + "/app/init.pid", "app"));

        assertThat(outcome.loggedError()).containsAnyOf("Address already in use", "init.pid: Is a directory");
        assertThat(folder.resolve("sandboxes/pod/hold.app")).doesNotExist();
    }

    @Test
    void containerOfAnUnknownSandboxCanBeDeletedAndNothingElse() throws Exception {
        bundle("app", "pod");

        assertThat(outcome("app", start("app", "delete", "app")).code()).isZero();
        assertThat(outcome("app", start("app", "kill", "app", "9")).loggedError())
                .endsWith("does not exist");
    }

    @Test
    void parsersSurviveMutantsOfTheirInput() throws Exception {
        int rounds = 20_000;
        Path errors = folder.resolve("errors");
        Process fuzz = new ProcessBuilder(Sanitized.build("fuzz").toString(), Integer.toString(rounds))
                .redirectError(errors.toFile())
                .start();

        List<String> accepted = fuzz.inputReader(UTF_8).lines().toList();

        assertThat(fuzz.waitFor()).as(() -> tail(errors)).isZero();
        assertThat(accepted)
                .hasSize(4)
                .allSatisfy(line -> assertThat(Integer.parseInt(line.replaceAll("\\D", "")))
                        .as(line)
                        .isBetween(rounds / 20, rounds * 19 / 20));
    }

    private static String tail(Path file) {
        String text = contentOf(file.toFile(), ISO_8859_1);
        return text.substring(Math.max(0, text.length() - 5000));
    }

    @Test
    void inputPastALimitIsRefused() throws Exception {
        bundle("app", "pod");
        plan("pod", "flag --" + "long".repeat(3000));
        assertThat(outcome("app", start("app", "exec", "app")).loggedError()).endsWith("plan: File too large");

        bundle("many", "pod");
        assertThat(outcome(
                                "many",
                                start("many", Collections.nCopies(100, "exec").toArray(String[]::new)))
                        .loggedError())
                .contains("more than 64 arguments");

        InputStream endless = new ByteArrayInputStream(new byte[1 << 20]);
        assertThatThrownBy(new LauncherCall(endless, OutputStream.nullOutputStream())::line)
                .hasMessageContaining("longer than 4096 bytes");
        assertThat(endless.available()).as("bytes left unread").isGreaterThan(1_000_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../pod", "", "pod/.."})
    void sandboxIdThatCouldLeaveItsFolderIsRefused(String sandbox) throws Exception {
        bundle("app", sandbox);

        assertThat(outcome("app", start("app", "create", "app")).loggedError()).contains("names no sandbox");
    }
}
