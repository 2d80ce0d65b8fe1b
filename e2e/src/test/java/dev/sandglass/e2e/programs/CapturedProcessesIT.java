package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import org.junit.jupiter.api.Test;

/** A capture leaves its source as it found it. */
@EndToEnd
class CapturedProcessesIT {
    private static final String STATES = "for job in stopped running; do cut -d ' ' -f 3 /proc/$(cat /$job)/stat; done";

    @Test
    void processThatTheGuestHadStoppedStaysStopped(TestNamespace namespace) {
        Guests.start(namespace, "source", "clock: {offset: 1d}");
        namespace.exec("source", "sh", "-c", """
                exec </dev/null >/dev/null 2>&1
                sleep 1d & echo $! >/running
                sh -c 'kill -STOP $$; touch /went-on' & echo $! >/stopped""");
        eventually("the job to stop").until(() -> namespace.exec("source", "sh", "-c", STATES), "T\nS"::equals);

        SnapshotHandle.capture(namespace, "of-running", "sandbox: source");
        Guests.pause(namespace, "source");
        SnapshotHandle.capture(namespace, "of-paused", "sandbox: source");
        Guests.resume(namespace, "source");

        assertThat(namespace.exec("source", "sh", "-c", "test -e /went-on || echo waits"))
                .isEqualTo("waits");
        eventually("only the other job to go on")
                .until(() -> namespace.exec("source", "sh", "-c", STATES), "T\nS"::equals);
        namespace.exec("source", "sh", "-c", "kill -CONT $(cat /stopped); until test -e /went-on; do sleep 0.1; done");
    }

    @Test
    void guestLearnsWhetherItIsTheSourceOrARestore(TestNamespace namespace) {
        Guests.start(
                namespace,
                "source",
                "command: [sh, -c, 'exec 3</proc/gvisor/checkpoint; touch /open; cat <&3 >/outcome; exec sleep 1d']");
        eventually("the guest to listen")
                .until(() -> namespace.tryExec("source", "ls", "/open").succeeded());

        SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory")
                .restore("copy", "")
                .await("Running");

        eventually("the source").until(() -> namespace.exec("source", "cat", "/outcome"), "resume"::equals);
        eventually("the copy").until(() -> namespace.exec("copy", "cat", "/outcome"), "restore"::equals);
    }
}
