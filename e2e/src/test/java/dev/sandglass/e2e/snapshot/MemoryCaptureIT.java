package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a memory snapshot makes of awkward sources: it restores, or it fails and says why. */
@EndToEnd
@AlsoOnOldStack
@Lengthy
class MemoryCaptureIT {
    @Test
    void wholePodIsCapturedOnceItsProbePassesAndItsInitContainerDoesNotRunAgain(TestNamespace namespace) {
        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "pod", "sandbox: source, type: memory");
        snapshot.await("WaitingForSandbox");
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                podTemplate: {spec: {automountServiceAccountToken: true, terminationGracePeriodSeconds: 0,
                  volumes: [{name: shared, emptyDir: {}}, {name: inner, emptyDir: {}}],
                  initContainers: [
                    {name: init, %1$s, command: [touch, /shared/init], volumeMounts: [{name: shared, mountPath: /shared}]},
                    {name: sidecar, %1$s, command: [ticker], restartPolicy: Always}],
                  containers: [{name: main, %1$s, command: [ticker], workingDir: /shared,
                    volumeMounts: [{name: shared, mountPath: /shared}, {name: inner, mountPath: /shared/a/b}],
                    readinessProbe: {exec: {command: [test, -e, /prepared]}, periodSeconds: 1, timeoutSeconds: 60}}]}}
                """.formatted(PROGRAMS));
        source.await("PodNotReady");
        Ticker sidecar = Ticker.next(namespace, "source", "sidecar");
        assertThat(snapshot.status().phase()).isEqualTo(SnapshotPhase.PENDING);
        assertThat(namespace.exec("source", "sh", "-c", "ls /shared/init; touch /prepared"))
                .isEqualTo("/shared/init");
        snapshot.await("Captured");

        SandboxHandle copy = snapshot.restore("copy", "clock: {offset: -1w}");

        copy.await("Running");
        Ticker.nextAt(copy, "sidecar", Duration.ofDays(-7)).assertGoesOnFrom(sidecar);
        assertThat(namespace.exec("copy", "ls", "/shared")).isEqualTo("a");
    }

    @Test
    void whatNoOtherPodCouldGiveBackFailsTheSnapshotAndSparesTheSource(TestNamespace namespace) throws IOException {
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, volumes: [{name: data, emptyDir: {}}],
                  containers: [{name: main, %s, command: [ticker], volumeMounts: [{name: data, mountPath: /data}]}]}}
                """.formatted(PROGRAMS));
        String address = source.await("Running").path("podIP").asText();
        Ticker before = Ticker.next(source);

        // Paused, because nothing is then given time to end.
        assertThat(refusal(source, "volume", "sleep 1d >/data/log 2>&1 &"))
                .contains("main has /data/log in use", "(the process sleep)");
        assertThat(refusal(
                        source,
                        "deleted",
                        "killall sleep; exec 3>/data/gone; rm /data/gone; sleep 1d >/dev/null 2>&1 &"))
                .containsPattern("deleted file on a volume|/data/gone in use");
        assertThat(refusal(source, "address", "killall sleep; httpd -p " + address + ":8080"))
                .contains("TCP socket", address, "(the process httpd)");
        namespace.exec("source", "killall", "httpd");

        SnapshotHandle shell;
        try (ClockReader session = new ClockReader(namespace, "source")) {
            Instant opened = session.now();
            shell = SnapshotHandle.create(namespace, "shell", "sandbox: source, type: memory");
            eventually("the capture to end").until(shell::status, status -> status.report() != null);
            assertThat(session.now()).isAfter(opened);
        }
        // Releases of 2024 cannot restore an exec session's streams.
        if (TestCluster.stack() == Stack.OLD) {
            assertThat(shell.await("NotRestorable")).contains("exec session", "(the process probe)");
            shell = SnapshotHandle.capture(namespace, "closed", "sandbox: source, type: memory");
        }
        shell.await("Captured");
        SandboxHandle copy = shell.restore("copy", "");
        copy.await("Running");
        Ticker.next(copy).assertGoesOnFrom(before);
        Ticker.next(source).assertGoesOnFrom(before);
    }

    @Test
    void connectionToAnotherHostEndsAtTheRestoreAndOneInsideTheGuestGoesOn(TestNamespace namespace) {
        SandboxHandle peer =
                SandboxHandle.create(namespace, "peer", PROGRAMS + ", command: [nc, -ll, -p, '9000', -e, cat]");
        SandboxHandle source = SandboxHandle.create(namespace, "source", Ticker.SPEC);
        String address = peer.await("Running").path("podIP").asText();
        source.await("Running");
        namespace.exec("source", "sh", "-c", """
                exec </dev/null >/dev/null 2>&1
                nc -ll -p 9000 -e cat &
                for host in %s 127.0.0.1; do
                  until nc $host 9000; do sleep 0.1; done
                  mkfifo /to-$host; { nc $host 9000 <>/to-$host >/from-$host; touch /ended-$host; } &
                  echo before >/to-$host; until test -s /from-$host; do sleep 0.1; done
                done
                """.formatted(address));

        SandboxHandle copy = SnapshotHandle.capture(namespace, "talking", "sandbox: source, type: memory")
                .restore("copy", "clock: {offset: -1y}");

        if (TestCluster.stack() == Stack.CURRENT) {
            namespace.exec("source", "sh", "-c", "echo after >/to-" + address);
            eventually("the source's connection to answer")
                    .until(() -> namespace.exec("source", "cat", "/from-" + address), "before\nafter"::equals);
        }
        copy.await("Running");
        namespace.exec("copy", "sh", "-c", "echo after >/to-127.0.0.1");
        eventually("one connection to end and the other to answer")
                .untilAsserted(() -> assertThat(namespace
                                .tryExec("copy", "sh", "-c", "ls /ended-*; cat /from-127.0.0.1")
                                .stdout())
                        .isEqualTo("/ended-" + address + "\nbefore\nafter\n"));
    }

    private static String refusal(SandboxHandle source, String name, String script) {
        TestNamespace namespace = source.namespace();
        namespace.exec(source.name(), "sh", "-c", script);
        Guests.pause(namespace, source.name());
        String message = SnapshotHandle.create(namespace, name, "sandbox: source, type: memory")
                .await("NotRestorable");
        Guests.resume(namespace, source.name());
        return message;
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "filesystem, clock: {pause: continue}"})
    void frozenSourceStaysFrozen(String type, TestNamespace namespace) throws IOException {
        SandboxHandle source = SandboxHandle.create(namespace, "source", Ticker.SPEC + ", clock: {offset: -1y}");
        source.await("Running");
        Ticker before = Ticker.next(source);
        Guests.pause(namespace, "source");
        JsonNode frozen = source.get().at("/status/clock");

        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "frozen", "sandbox: source, type: " + type);

        assertThat(source.await("Paused").path("clock")).isEqualTo(frozen);
        assertThat(Instant.parse(snapshot.status().guestTime()))
                .isCloseTo(Instant.parse(frozen.path("frozenAt").asText()), within(1, ChronoUnit.MILLIS));
        Guests.resume(namespace, "source");
        Guests.assertRunsAsReported(namespace, "source");
        Ticker.next(source).assertGoesOnFrom(before);
    }
}
