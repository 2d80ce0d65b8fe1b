package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.client.Exec;
import dev.sandglass.client.ExecResult;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.SandglassException;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A command ends with its caller, and a call ends with its command. Each test's processes have a number of their own. */
@EndToEnd
@AlsoOnOldStack
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommandEndIT {
    private TestNamespace namespace;
    private UserShell user;
    private Sandglass client;
    private SandboxHandle box;

    @BeforeAll
    void start(TestNamespace shared, UserShell shell) {
        namespace = shared;
        user = shell;
        Guests.start(namespace, "box", "");
        client = connect();
        box = client.attach("box");
    }

    @AfterAll
    void close() {
        client.close();
    }

    @Test
    void ctrlCEndsTheCommandWithItsChildrenAndLetsItCleanUp() throws IOException, InterruptedException {
        namespace.exec("box", "sh", "-c", "sleep 7100 </dev/null >/dev/null 2>&1 &");
        Process call = started("sandglass exec box", """
                trap "" HUP; trap ": > /cleaned; exit" TERM
                sleep 7101 & setsid sleep 7101 &
                (trap "" TERM; exec sleep 7101) &
                echo started; while :; do :; done""");
        eventually("the children").until(() -> Collections.frequency(running("sleep 7101"), "sleep 7101") == 3);

        Command.of("bash", "-c", "kill -INT " + call.pid()).output();

        assertThat(call.waitFor()).isEqualTo(130);
        awaitEnd("sleep 7101");
        assertThat(namespace.exec("box", "ls", "/cleaned")).isEqualTo("/cleaned");
        assertThat(running("sleep 7100")).hasSize(1);
    }

    @Test
    void killedClientTakesItsCommandAlongThoughItsInputIsBackedUp() throws IOException {
        started("sandglass exec -i box </dev/zero", "echo started; exec sleep 7102")
                .destroyForcibly();

        awaitEnd("sleep 7102");
    }

    @Test
    @Slow
    void commandOnATerminalEndsWithItsClient() throws IOException {
        started("sandglass exec -t box", "sleep 7103 & echo started; wait").destroy();

        awaitEnd("sleep 7103");
    }

    @Test
    @Slow
    void commandThatKeepsForkingIsEnded() throws IOException {
        started("sandglass exec box", "echo started; while :; do sleep 7104 & usleep 100000; done")
                .destroyForcibly();

        awaitEnd("sleep 7104");
    }

    @Test
    @Slow
    void childWhoseParentHasGoneIsEndedToo() throws IOException {
        assumeTrue(TestCluster.stack() != Stack.OLD, "gVisor 20240729 lists no process groups");
        started("sandglass exec box", "(sleep 7112 &); echo started; exec sleep 7112")
                .destroy();

        awaitEnd("sleep 7112");
    }

    @Test
    @Slow
    void commandInAPausedSandboxEndsAtTheResume() throws IOException, InterruptedException {
        Process call = started("sandglass exec box", "echo started; exec sleep 7105");
        box.pause();
        call.destroy();
        call.waitFor();
        box.resume();

        awaitEnd("sleep 7105");
    }

    @Test
    void timeoutEndsTheCommand() {
        assertThatThrownBy(() -> box.exec(Exec.of("sleep", "7106").timeout(Duration.ofSeconds(1))))
                .isInstanceOfSatisfying(
                        SandglassException.class,
                        failure -> assertThat(failure.reason()).isEqualTo("Timeout"));

        awaitEnd("sleep 7106");
    }

    @Test
    void commandTimeoutEndsACommandThatHasAFolderAndItsChildren() {
        Result result = user.sandglass(
                "exec",
                "box",
                "-w",
                "/tmp",
                "--command-timeout",
                "1s",
                "--",
                "sh",
                "-c",
                "sleep 7113 & exec sleep 7113");

        assertThat(result.exitCode()).isEqualTo(124);
        assertThat(result.stderr()).contains("did not end within 1s");
        awaitEnd("sleep 7113");
    }

    @Test
    @Slow
    void timeoutEndsTheCommandThoughItsOutputIsNotTaken() {
        OutputStream stuck = new OutputStream() {
            @Override
            public void write(int value) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                awaitEnd("yes 7114");
            }
        };

        assertThatThrownBy(() -> box.exec(Exec.of("yes", "7114").stdout(stuck).timeout(Duration.ofSeconds(5))))
                .hasMessageContaining("did not end within 5s");
    }

    @Test
    void interruptEndsTheCommand() {
        FutureTask<ExecResult> call = inBackground(box, "7107");

        call.cancel(true);

        awaitEnd("sleep 7107");
    }

    @Test
    void closingTheClientEndsItsCommands() {
        FutureTask<ExecResult> call;
        try (Sandglass other = connect()) {
            call = inBackground(other.attach("box"), "7108");
        }

        assertThatThrownBy(() -> call.get(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .cause()
                .isInstanceOfSatisfying(
                        SandglassException.class,
                        failure -> assertThat(failure.reason()).isEqualTo("Closed"));
        awaitEnd("sleep 7108");
    }

    @Test
    void probeThatTimesOutIsEnded() {
        Guests.applySpec(namespace, "probed", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: main, %s, stdin: true,
                  readinessProbe: {periodSeconds: 1, timeoutSeconds: 1, exec: {command: [sh, -c,
                    'test -e /ended || { trap "touch /ended" TERM; sleep 7109 & wait; }']}}}]}}
                """.formatted(Guests.PROGRAMS));

        namespace.awaitCondition("sbx/probed", "Ready");
        assertThat(namespace.exec("probed", "ls", "/ended")).isEqualTo("/ended");
    }

    @Test
    void callEndsWithItsCommandAndWhatIsLeftBehindGoesOnWriting() {
        String script = """
                (until test -e /go; do usleep 50000; done; head -c 3000000 /dev/zero && echo late >&2 && touch /wrote) &
                seq 100000; echo started >&2; exit 3""";

        ExecResult result = box.exec(Exec.of("sh", "-c", script).timeout(Eventually.PATIENCE));

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.stdout()).hasLineCount(100_000).endsWith("\n100000\n");
        assertThat(result.stderr()).isEqualTo("started\n");
        box.exec("touch", "/go");
        eventually("the late output to be taken")
                .until(() -> box.exec("test", "-e", "/wrote").exitCode() == 0);
    }

    @Test
    void kubectlReturnsThoughWhatIsLeftBehindNeverFallsSilent() {
        Result result = kubectlExec("box", "while usleep 100000; do echo 7110; done >&2 & echo started; exit 3");

        assertThat(result.stdout()).isEqualTo("started\n");
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(running("echo 7110")).isNotEmpty();
    }

    @Test
    void callEndsThoughItsCommandLeftMuchInputUnread() {
        Exec head = Exec.of("head", "-c", "2").stdin(new ByteArrayInputStream(new byte[20_000_000]));

        assertThat(box.exec(head.timeout(Eventually.PATIENCE))).isEqualTo(new ExecResult(0, "\0\0", ""));
    }

    @Test
    void verbEndsThoughItsInputNeverDoes() throws IOException {
        try (InputStream endless = Files.newInputStream(Path.of("/dev/zero"))) {
            assertThat(user.sandglass(endless, false, "exec", "-i", "box", "-e", "A=1", "--", "sh", "-c", "exit 3"))
                    .isEqualTo(new Result(3, "", ""));
        }
    }

    @Test
    @Slow
    void slowReaderGetsAllTheOutput() {
        int size = 17_000_000;
        ByteArrayOutputStream slow = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                LockSupport.parkNanos(2_000L * length);
                super.write(bytes, offset, length);
            }
        };

        ExecResult result =
                box.exec(Exec.of("head", "-c", "" + size, "/dev/zero").stdout(slow));

        assertThat(result.exitCode()).isZero();
        assertThat(slow.size()).isEqualTo(size);
    }

    @Test
    @Slow
    void memorySnapshotKeepsWhatIsLeftBehindOrSaysWhyNot() {
        Guests.start(namespace, "source", "");
        assertThat(kubectlExec("source", "sleep 7111 & echo started").stdout()).isEqualTo("started\n");

        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "left", "sandbox: source, type: memory");

        if (TestCluster.stack() == Stack.OLD) {
            assertThat(snapshot.await("NotRestorable")).contains("exec session");
        } else {
            snapshot.await("Captured");
            snapshot.restore("copy", "").await("Running");
            assertThat(namespace.exec("copy", "ps", "-o", "args")).contains("sleep 7111");
        }
    }

    @Test
    @Slow
    void commandRunsUnderAPolicyThatListsTheAllowedPrograms() {
        String policy = """
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: %1$s}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
                    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}]
                  validations: [{expression: "object.command[0] == 'cat'"}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: %1$s}
                spec: {policyName: %1$s, validationActions: [Deny]}
                """.formatted(namespace.name());
        namespace.apply(policy);
        // A session that was opened before the policy would not meet it.
        try (Sandglass later = connect()) {
            SandboxHandle guarded = later.attach("box");
            eventually("the policy to hold")
                    .until(() -> namespace.tryExec("box", "true").exitCode() != 0);

            assertThat(guarded.exec(Exec.of("cat").stdin(new ByteArrayInputStream("kept".getBytes(UTF_8)))))
                    .isEqualTo(new ExecResult(0, "kept", ""));
            assertThatThrownBy(() -> guarded.exec("true")).isInstanceOf(SandglassException.class);
            assertThat(guarded.exec("cat")).isEqualTo(new ExecResult(0, "", ""));
        } finally {
            namespace.kubectl("delete", "--filename=-").input(policy).output();
            eventually("the policy to go")
                    .until(() -> namespace.tryExec("box", "true").exitCode() == 0);
        }
    }

    private Sandglass connect() {
        return Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
    }

    private Result kubectlExec(String pod, String script) {
        return namespace
                .kubectl("exec", pod, "--", "sh", "-c", script)
                .timeout(Eventually.PATIENCE)
                .run();
    }

    /** A shell's background job, which a test run may be, would inherit that SIGINT is ignored. */
    private Process started(String call, String script) throws IOException {
        Process process = user.bash("exec env --default-signal=INT " + call + " -- sh -c \"$SCRIPT\"")
                .env("SCRIPT", script)
                .start();
        assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("started");
        return process;
    }

    private FutureTask<ExecResult> inBackground(SandboxHandle sandbox, String seconds) {
        FutureTask<ExecResult> call = new FutureTask<>(() -> sandbox.exec("sleep", seconds));
        Thread thread = new Thread(call);
        thread.setDaemon(true);
        thread.start();
        eventually("the command to start")
                .until(() -> !running("sleep " + seconds).isEmpty());
        return call;
    }

    private void awaitEnd(String words) {
        eventually("the end of " + words).until(() -> running(words), List::isEmpty);
    }

    private List<String> running(String words) {
        return box.exec("ps", "-o", "args")
                .stdout()
                .lines()
                .map(String::strip)
                .filter(line -> line.contains(words))
                .toList();
    }
}
