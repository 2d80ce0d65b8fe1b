package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The verbs, on real guests. */
@EndToEnd
@Lengthy
class CommandIT {
    @Test
    void verbsTakeASandboxThroughItsLife(UserShell user, TestNamespace namespace) {
        createAndExec(user);
        pauseAndResume(user, namespace);
        stopAndStart(user, namespace);
        snapshotAndEdit(user, namespace);
        leaseAndDelete(user, namespace);
    }

    @Test
    @Slow
    void execNeedsNoShellAndSaysWhenOneIsMissing(UserShell user, TestNamespace namespace) {
        Guests.start(namespace, "bare", "command: [ordinary, hold, '1']");
        namespace.exec("bare", "rm", "/bin/sh", "/bin/busybox");

        assertThat(user.sandglass("exec", "bare", "--", "ordinary", "euid")).isEqualTo(new Result(0, "0\n", ""));
        Result shell = user.sandglass("exec", "bare", "--", "sh", "-c", "true");
        assertFails(shell, 127, "has no program \"sh\"", "an image with a shell");
        assertThat(shell.stderr()).doesNotContain("sh -c");
    }

    private static void createAndExec(UserShell user) {
        Result created = user.sandglass(
                InputStream.nullInputStream(), true, "create", "--name=box", "--clock-offset=-400d", "-e", "A=$(B)$$");
        assertThat(created.stdout()).startsWith("sandbox box is running");
        assertThat(created.stderr()).contains("s] sandbox box: ").endsWith("\r\033[K");
        assertFails(user.sandglass("create", "--name=box"), 1, "already exists; choose another name");

        assertThat(user.sandglass(
                        new ByteArrayInputStream("from stdin".getBytes(UTF_8)),
                        false,
                        "exec",
                        "-i",
                        "box",
                        "--",
                        "sh",
                        "-c",
                        "tee /kept; echo \"$A\" >&2; exit 42"))
                .isEqualTo(new Result(42, "from stdin", "$(B)$$\n"));
        assertFails(user.sandglass("exec", "box", "--", "nosuch"), 127, "has no program \"nosuch\"");
        assertFails(user.sandglass("exec", "box", "--", "/no/such"), 127, "has no program");
        assertFails(user.sandglass("exec", "box", "-c", "side", "--", "true"), 125, "choose from main");
    }

    private static void pauseAndResume(UserShell user, TestNamespace namespace) {
        assertThat(succeed(user, "pause", "box")).contains("its time stands at");
        assertFails(user.sandglass("exec", "box", "--", "true"), 125, "is paused; resume it");
        Instant frozen = Instant.parse(
                namespace.get("sbx/box").at("/status/clock/frozenAt").asText());
        assertThat(succeed(user, "info", "box")).contains(frozen.truncatedTo(ChronoUnit.SECONDS) + " (frozen)");
        succeed(user, "resume", "box");

        long before = Long.parseLong(namespace.exec("box", "date", "+%s"));
        JsonNode listed = new KubernetesSerialization().unmarshal(succeed(user, "list", "-o", "json"), JsonNode.class);
        long after = Long.parseLong(namespace.exec("box", "date", "+%s"));
        assertThat(Instant.parse(listed.at("/items/0/status/guestTime").asText())
                        .getEpochSecond())
                .isBetween(before - 1, after + 1);
    }

    private static void stopAndStart(UserShell user, TestNamespace namespace) {
        // This one may give up before the controller has answered, and then leaves its choice behind.
        user.sandglass("stop", "box", "--save=memory", "--timeout=1ms");
        assertThat(succeed(user, "stop", "box", "--save=memory")).contains("saved as snapshot/");
        JsonNode stopped = namespace.get("sbx/box");
        assertThat(stopped.at("/spec/saveOnStop").asText()).isNotEqualTo("memory");
        String save = "sandboxsnapshot/" + stopped.at("/status/savedSnapshot").asText();
        assertThat(namespace.get(save).at("/spec/type").asText()).isEqualTo("memory");
        assertFails(user.sandglass("resume", "box"), 1, "is stopped; start it");
        assertThat(user.sandglass("start", "box").stderr()).contains("captured at the guest's", "its date");
        assertThat(namespace.get("sbx/box").path("spec").has("saveOnce")).isFalse();
        assertThat(succeed(user, "info", "box")).contains("Restored:", "captured at the guest's");
        assertThat(succeed(user, "exec", "box", "--", "cat", "/kept")).isEqualTo("from stdin");
    }

    private static void snapshotAndEdit(UserShell user, TestNamespace namespace) {
        Result captured = user.sandglass("snapshot", "box", "--name=base");
        assertThat(namespace.get("sandboxsnapshot/base").path("spec").has("ttl"))
                .isFalse();
        namespace
                .kubectl("patch", "sbx/box", "--type=merge", "--patch={\"spec\": {\"clock\": {\"offset\": \"1d\"}}}")
                .output();
        String lag =
                new SandboxHandle(namespace, "box").await("Running").path("lag").asText();

        assertThat(captured.stderr())
                .contains("was frozen for the capture", "now lags by " + lag, "--clock-pause continue");
        assertThat(Durations.parse("lag", lag))
                .isPositive()
                .isCloseTo(Guests.statusSeconds(namespace, "box", "frozenSeconds"), Duration.ofMillis(1));
        for (String list : List.of(
                succeed(user, "list", "sandboxes"),
                namespace.kubectl("get", "sbx").output())) {
            assertThat(list).containsPattern(" -400d .* " + lag + " +clock \\+1d");
        }
    }

    private static void leaseAndDelete(UserShell user, TestNamespace namespace) {
        PoolHandle.create(namespace, "shells", "size: 1, warm: 0, from: {snapshot: base}");
        Result leased = user.sandglass("run", "--pool=shells", "--name=lease", "--", "cat", "/kept");
        assertThat(leased.stdout()).isEqualTo("from stdin");
        assertThat(leased.stderr()).contains("snapshot base", "its date jumped forward by 400d");
        namespace.awaitEventSaying("lease", "its date jumped forward by 400d");
        eventually("the pool to hold its snapshot")
                .until(() -> namespace
                        .get("sandboxsnapshot/base")
                        .at("/metadata/finalizers")
                        .toString()
                        .contains("in-use"));
        assertFails(user.sandglass("delete", "snapshot/base"), 1, "the source of pool shells");
        succeed(user, "delete", "snapshot/base", "pool/shells");

        assertFails(user.sandglass("delete", "missing", "box"), 1, "there is no sandbox missing");
        assertThat(succeed(user, "list", "sandboxes", "-o", "name")).isEmpty();
        succeed(user, "delete", "box", "--ignore-not-found");
    }

    @Test
    void stallEndsTheWaitWithItsCause(UserShell user, TestNamespace namespace) {
        namespace
                .kubectl("label", "namespace", namespace.name(), "pod-security.kubernetes.io/enforce=restricted")
                .output();

        assertFails(user.sandglass("create", "--name=left", "--timeout=1h"), 1, "(PodSecurity)", "delete sandbox/left");
        assertFails(user.sandglass("run", "--timeout=1h", "--", "true"), 125, "(PodSecurity)");
        assertFails(user.sandglass("run", "--pool=typo", "--", "true"), 125, "there is no pool typo");
        assertFails(user.sandglass("create", "--snapshot=typo"), 1, "there is no snapshot typo");
        assertThat(succeed(user, "list", "-o", "name")).isEqualTo("sandbox/left\n");
    }

    @Test
    void containerThatCannotStartEndsTheWait(UserShell user) {
        assertFails(user.sandglass("run", "--main=nosuch", "--", "true"), 125, "(PodFailed)", "nosuch");
    }

    @Test
    void waitEndsAtItsTimeout(UserShell user, TestNamespace namespace) {
        namespace.apply("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: box}
                spec: {from: {snapshot: later}}
                """);
        namespace.awaitCondition("sbx/box", "Reconciling");

        assertFails(
                user.sandglass("exec", "box", "--timeout=1s", "--", "true"),
                125,
                "gave up on sandbox box after 1s",
                "(WaitingForSnapshot)");
    }

    @Test
    void refusedPauseIsTakenBack(UserShell user, TestNamespace namespace) {
        namespace.apply("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: probed}
                spec:
                  podTemplate:
                    spec:
                      containers:
                        - name: main
                          image: busybox:stable
                          stdin: true
                          livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 3600}
                """);
        succeed(user, "exec", "probed", "--", "true");

        assertFails(user.sandglass("pause", "probed"), 1, "(PauseRefused)", "taken back");
        namespace.awaitCondition("sbx/probed", "Ready");

        Guests.ask(namespace, "probed", "Paused");
        namespace.awaitCondition("sbx/probed", "Stalled");
        assertFails(user.sandglass("pause", "probed"), 1, "(PauseRefused)", "taken back");
        namespace.awaitCondition("sbx/probed", "Ready");
    }

    @Test
    void runOnATerminalPassesKeysAndTheExitCode(UserShell user) {
        Result result = user.bash("script -qec 'stty cols 91 rows 17; sandglass run -it -- sh' /dev/null")
                .env("TERM", "xterm")
                .env("SHELL", "/bin/sh")
                .input("until stty size | grep '17 91'; do sleep 1; done; echo $((6 * 7))é; exit 3\n")
                .run();

        assertThat(result.stdout()).contains("s] sandbox ", "42é");
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(succeed(user, "list", "-o", "name")).isEmpty();
    }

    @Test
    void runDeletesItsSandboxWhenASignalEndsIt(UserShell user) throws IOException, InterruptedException {
        Process run = user.bash("exec sandglass run -- sh -c 'echo started; sleep 3600'")
                .start();
        try {
            assertThat(run.inputReader(UTF_8).readLine()).isEqualTo("started");
            assertThat(succeed(user, "list", "-o", "name")).hasLineCount(1);
        } finally {
            run.destroy();
        }
        run.waitFor();

        assertThat(succeed(user, "list", "-o", "name")).isEmpty();
    }

    private static String succeed(UserShell user, String... arguments) {
        Result result = user.sandglass(arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.stdout();
    }
}
