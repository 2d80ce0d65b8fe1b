package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** {@code state: Stopped}: the pod goes, and what was saved comes back as a new start. */
@EndToEnd
@AlsoOnOldStack
@Lengthy
class StoppedIT {
    private static final String SPEC = Ticker.SPEC + ", ";

    private static SnapshotHandle stop(SandboxHandle sandbox, String fields) {
        JsonNode status = sandbox.edit(SPEC + fields + ", state: Stopped").await("Stopped");
        assertThat(status.path("phase").asText()).isEqualTo("Stopped");
        assertThat(sandbox.pod()).isNull();
        return new SnapshotHandle(
                sandbox.namespace(), status.path("savedSnapshot").asText());
    }

    @Test
    void processesGoOnAcrossTwoStopsOnTheSpecsClock(TestNamespace namespace) {
        String first = "saveOnStop: memory, clock: {offset: -30d}";
        SandboxHandle sandbox = SandboxHandle.create(namespace, "box", SPEC + first);
        sandbox.await("Running");
        Ticker before = Ticker.next(sandbox);
        Guests.pause(namespace, "box");
        Guests.resume(namespace, "box");
        assertThat(Guests.statusSeconds(namespace, "box", "frozenSeconds")).isPositive();

        SnapshotHandle save = stop(sandbox, first);

        SnapshotStatus saved = save.status();
        assertThat(save.get().getMetadata().getOwnerReferences())
                .singleElement()
                .satisfies(owner -> assertThat(owner.getName()).isEqualTo("box"));
        assertThat(Duration.between(Instant.parse(saved.capturedAt()), Instant.parse(saved.guestTime()))
                        .toMillis())
                .as("the offset at the capture, less the stop's own freeze")
                .isLessThan(
                        saved.clock().effectiveOffsetSeconds().movePointRight(3).longValue());
        SnapshotHandle.create(namespace, "late", "sandbox: box").await("SourceEnded");

        String second = "saveOnStop: memory, clock: {offset: +2y}";
        assertThat(sandbox.edit(SPEC + second)
                        .await("Running", 2)
                        .at("/clock/frozenSeconds")
                        .asDouble(-1))
                .isZero();
        Ticker between = Ticker.nextAt(sandbox, "main", Duration.ofDays(730));
        between.assertGoesOnFrom(before);
        JsonNode restored = sandbox.get().at("/status/restored");
        assertThat(restored.path("guestTimeAtCapture").asText()).isEqualTo(saved.guestTime());
        assertThat(Duration.ofSeconds(restored.path("jumpSeconds").asLong()))
                .isBetween(
                        Duration.ofDays(760).minusSeconds(1),
                        Duration.between(Instant.parse(saved.guestTime()), Instant.now())
                                .plusDays(730));
        namespace.awaitEventSaying("box", save.name(), "its date jumped forward by 7");

        Guests.pause(namespace, "box");
        SnapshotHandle newer = stop(sandbox, second);
        eventually("the older save to go").until(() -> save.get() == null);
        sandbox.edit(SPEC + "saveOnStop: memory").await("Running", 3);
        Ticker.nextAt(sandbox, "main", Duration.ZERO).assertGoesOnFrom(between);

        namespace.kubectl("delete", "sbx", "box").output();
        eventually("the save to go with its Sandbox").until(() -> newer.get() == null);
    }

    @Test
    void filesComeBackAndAreDiscardedOnlyOnRequest(TestNamespace namespace) {
        String clock = "clock: {start: '2010-06-01T00:00:00Z'}";
        SandboxHandle sandbox = SandboxHandle.create(namespace, "box", SPEC + clock);
        sandbox.await("Running");
        namespace.exec("box", "touch", "/work");
        stop(sandbox, clock);
        sandbox.edit(SPEC + clock).await("Running", 2);
        assertThat(namespace.exec("box", "date", "-r", "/work", "+%Y")).isEqualTo("2010");

        // A source that was restored from files has had a helper mounted, which must not spoil its memory.
        Ticker before = Ticker.next(sandbox);
        stop(sandbox, "saveOnStop: memory");
        sandbox.edit(SPEC + clock).await("Running", 3);
        Ticker.next(sandbox).assertGoesOnFrom(before);

        SnapshotHandle save = stop(sandbox, clock);
        sandbox.edit(SandboxHandle.BUSYBOX).await("WouldDiscardSave");
        assertThat(sandbox.pod()).isNull();
        assertThat(save.status().phase()).isEqualTo(SnapshotPhase.READY);

        sandbox.edit(SandboxHandle.BUSYBOX + ", saveOnStop: none").await("Running", 4);
        assertThat(namespace.tryExec("box", "ls", "/work").stderr()).contains("No such file");
        assertThat(sandbox.edit(SandboxHandle.BUSYBOX + ", saveOnStop: none, state: Stopped")
                        .await("Stopped")
                        .has("savedSnapshot"))
                .isFalse();
        assertThat(sandbox.pod()).isNull();
    }
}
