package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import org.junit.jupiter.api.Test;

@EndToEnd
@AlsoOnOldStack
class ForkIT {
    /** Its token is in memory alone. */
    private static final String KEEPER = BUSYBOX
            + ", command: [sh, -c, 'token=$(head -c 9 /dev/urandom | base64); mkfifo /ask; while :; do echo $token >/ask; sleep 0.1; done']";

    @Test
    void forkWaitsForItsSourceHasItsMemoryOnAnotherClockAndLeavesNoSnapshot(TestNamespace namespace) {
        SandboxHandle fork = SandboxHandle.create(
                namespace, "fork", "from: {sandbox: source}, clock: {start: '2040-01-01T00:00:00Z'}");
        assertThat(SandboxHandle.condition(fork.await("WaitingForSandbox"), "Ready", "message"))
                .contains("source is not in this namespace");
        SandboxHandle source =
                SandboxHandle.create(namespace, "source", KEEPER + ", clock: {start: '2001-01-01T00:00:00Z'}");
        fork.await("Running");
        awaitNoSnapshot(namespace);
        assertThat(fork.year()).isEqualTo("2040");
        assertThat(source.year()).isEqualTo("2001");

        String token = tokenOf(source);
        namespace.exec("source", "touch", "/later");
        assertThat(namespace.tryExec("fork", "test", "-e", "/later").succeeded())
                .isFalse();
        namespace.kubectl("delete", "pod", "fork").output();
        fork.await("Running", 2);
        assertThat(namespace.exec("fork", "ls", "/later"))
                .as("a new pod copies the source as it is then")
                .isEqualTo("/later");
        assertThat(tokenOf(fork)).isEqualTo(token);
        awaitNoSnapshot(namespace);

        namespace.kubectl("delete", "sbx", "source").output();
        namespace.exec("fork", "touch", "/own");
        namespace
                .kubectl(
                        "patch",
                        "sbx",
                        "fork",
                        "--type=merge",
                        "--patch={\"spec\": {\"state\": \"Stopped\", \"saveOnStop\": \"memory\"}}")
                .output();
        fork.await("Stopped");
        Guests.resume(namespace, "fork");
        assertThat(namespace.exec("fork", "ls", "/own")).isEqualTo("/own");
        assertThat(tokenOf(fork)).isEqualTo(token);
    }

    @Test
    void forkThatCannotBeMadeSaysWhy(TestNamespace namespace) {
        SandboxHandle.create(namespace, "ended", BUSYBOX + ", state: Stopped").await("Stopped");
        SandboxHandle late = SandboxHandle.create(namespace, "late", "from: {sandbox: ended}");
        SandboxHandle self = SandboxHandle.create(namespace, "self", "from: {sandbox: self}");

        assertThat(SandboxHandle.condition(late.await("SnapshotFailed"), "Ready", "message"))
                .contains("ended is stopped", "delete the SandboxSnapshot late-");
        assertThat(SandboxHandle.condition(self.await("InvalidSpec"), "Ready", "message"))
                .contains("itself");
        assertThat(namespace
                        .tryApply(SandboxHandle.manifest("both", "from: {sandbox: a, pool: b}"))
                        .stderr())
                .contains("exactly one of snapshot, pool and sandbox");
        namespace.kubectl("delete", "sbx", "late").output();
        awaitNoSnapshot(namespace);
    }

    private static String tokenOf(SandboxHandle sandbox) {
        return eventually("the token")
                .ignoreExceptions()
                .until(
                        () -> sandbox.namespace().exec(sandbox.name(), "head", "-n1", "/ask"),
                        token -> token.length() == 12);
    }

    private static void awaitNoSnapshot(TestNamespace namespace) {
        eventually("the fork's snapshot to go")
                .until(() -> namespace.names("sbxsnap").isEmpty());
    }
}
