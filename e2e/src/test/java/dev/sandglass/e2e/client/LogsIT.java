package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static dev.sandglass.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.client.Logs;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Logs, through the client and the command. */
@EndToEnd
class LogsIT {
    private static final SandboxRequest BUSYBOX = SandboxRequest.fromImage("busybox:stable");

    @AutoClose
    private Sandglass client;

    @BeforeEach
    void connect(UserShell user) {
        client = Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
    }

    @Test
    void followingLastsUntilTheContainerEnds(UserShell user) throws Exception {
        SandboxHandle job = client.create(BUSYBOX.name("job")
                .command(
                        "sh", "-c", "printf 'first\\377\\n'; until test -e /go; do usleep 50000; done; echo last >&2"));
        var followed = new ByteArrayOutputStream();
        FutureTask<?> following = follow(job, followed);

        // It may end before this command is reported to have.
        user.sandglass("exec", "job", "--", "touch", "/go");

        following.get(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        assertThat(followed.toString(ISO_8859_1)).isEqualTo("first\u00ff\nlast\n");
        assertThat(job.logs()).isEqualTo("first\ufffd\nlast\n");
        assertThat(user.sandglass("logs", "job", "--tail", "1")).isEqualTo(new Result(0, "last\n", ""));
    }

    @Test
    @Slow
    void followingOutlastsASilenceAndEndsWithItsThreadOrItsClient(UserShell user) throws Exception {
        SandboxHandle quiet = client.create(BUSYBOX.command("sh", "-c", "echo first; sleep 25; echo late; exec cat"));
        var followed = new ByteArrayOutputStream();
        FutureTask<?> following;
        try (Sandglass other = Sandglass.builder().kubeconfig(user.kubeconfig()).connect()) {
            following = follow(other.attach(quiet.name()), followed);
            eventually("the late line").until(() -> followed.toString(UTF_8).equals("first\nlate\n"));
        }
        assertThatThrownBy(() -> following.get(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .hasMessageContaining("the client has been closed");

        OutputStream interrupting = new ByteArrayOutputStream() {
            @Override
            public void flush() {
                Thread.currentThread().interrupt();
            }
        };
        assertFails(() -> quiet.logs(Logs.to(interrupting).follow()), "Interrupted");
        assertThat(Thread.interrupted()).isTrue();

        quiet.pause();
        assertThat(quiet.logs()).isEqualTo("first\nlate\n");
        quiet.stop(SaveOnStop.NONE);
        assertFails(quiet::logs, "Stopped");
    }

    @Test
    @Slow
    void logsOfAChosenContainerAreAwaitedThoughItNeverBecomesReady(UserShell user, TestNamespace namespace) {
        Guests.applySpec(namespace, "pair", """
                podTemplate: {spec: {restartPolicy: Never, terminationGracePeriodSeconds: 0,
                  initContainers: [{name: slow, %1$s, command: [sleep, '5']}], containers: [
                  {name: one, %1$s, command: [sleep, '3600'], readinessProbe: {exec: {command: ['false']}}},
                  {name: two, %1$s, command: [echo, second]}]}}
                """.formatted(Guests.PROGRAMS));

        assertThat(user.sandglass("logs", "pair", "-f", "-c", "two")).isEqualTo(new Result(0, "second\n", ""));
        assertFails(user.sandglass("logs", "pair", "-c", "three"), 1, "choose from one, two");
    }

    /** Returns once the first output has come. */
    private static FutureTask<?> follow(SandboxHandle sandbox, ByteArrayOutputStream target) {
        FutureTask<?> following =
                new FutureTask<>(() -> sandbox.logs(Logs.to(target).follow()), null);
        Thread thread = new Thread(following);
        thread.setDaemon(true);
        thread.start();
        eventually("the first line").until(() -> target.size() > 0 || following.isDone());
        return following;
    }
}
