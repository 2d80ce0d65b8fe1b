package dev.sandglass.e2e.upgrade;

import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.time.Instant;

/** Makes Sandboxes that run {@code ticker} on one node, whose name ends theirs. */
record NodeSandboxes(TestNamespace namespace, String node) {
    static final String TICKER = Guests.PROGRAMS + ", command: [ticker]";

    /** In the past, so that even a moment on the node's time ends the ticker's wait for a date. Captures leave it alone. */
    static final String CLOCK = "clock: {offset: -400d, pause: continue}";

    /** A Sandbox with the last reading before its freeze, and a moment at which it was frozen. */
    record Frozen(Reading before, Instant since) {
        void assertResumesWithoutSeeingThePause() {
            before.assertResumesWithoutTheTimeSince(since);
        }
    }

    /** With Recreate, a controller that takes the pod for outdated replaces it. */
    Reading run(String name) {
        return start(name, CLOCK + ", updatePolicy: Recreate");
    }

    Frozen freeze(String name) {
        Reading before = start(name, "clock: {start: '2001-06-01T00:00:00Z'}, updatePolicy: Recreate");
        Guests.pause(namespace, before.sandbox().name());
        return new Frozen(before, Instant.now());
    }

    /** Returns the last reading before the stop. */
    Reading stop(String name) {
        Reading before = start(name, CLOCK + ", saveOnStop: memory");
        Guests.ask(namespace, before.sandbox().name(), "Stopped");
        before.sandbox().await("Stopped");
        return before;
    }

    Reading restore(SnapshotHandle snapshot) {
        return Reading.of(snapshot.restore("from-" + snapshot.name(), CLOCK + ", " + Guests.on(node)));
    }

    private Reading start(String name, String fields) {
        return Reading.of(
                SandboxHandle.create(namespace, name + "-" + node, String.join(", ", TICKER, Guests.on(node), fields)));
    }
}
