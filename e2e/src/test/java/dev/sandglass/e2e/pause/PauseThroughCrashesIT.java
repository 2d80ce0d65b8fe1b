package dev.sandglass.e2e.pause;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.Witness;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

@Disruptive
class PauseThroughCrashesIT {
    private static final String YEAR_OFF = "clock: {offset: 1y}";
    private static final String ASLEEP = YEAR_OFF + ", state: Paused";
    private static final Duration TTL_LEFT = Duration.ofSeconds(15);

    @Test
    void guestSeesNoTimePassAndTtlCountsRealTime(TestNamespace namespace, TestCluster cluster) throws IOException {
        Guests.apply(namespace, "mortal", ASLEEP + ", ttl: 1h");
        Guests.start(namespace, "frozen", YEAR_OFF);
        Guests.awaitPhase(namespace, "mortal", Phase.PAUSED);
        Sentry frozen = Sentry.of(cluster, namespace, "frozen");
        Sentry mortal = Sentry.of(cluster, namespace, "mortal");
        assertThat(mortal.isAlive()).isTrue();

        Instant expiry;
        Instant working;
        try (Witness spin = new Witness(namespace, "frozen", "spin")) {
            expiry = shortenTtl(namespace, "mortal", TTL_LEFT);
            frozen.amid("freeze", () -> Guests.ask(namespace, "frozen", "Paused"), () -> {
                cluster.agent().kill();
                cluster.controller().kill();
            });
            cluster.controller().awaitRestart();
            working = awaitController(namespace);
            cluster.agent().awaitRestart();
            Guests.awaitPhase(namespace, "frozen", Phase.PAUSED);
            Instant paused = Instant.now();

            AtomicReference<Duration> held = new AtomicReference<>();
            frozen.amid("resume", () -> Guests.ask(namespace, "frozen", "Running"), () -> {
                namespace.awaitCondition("sbx/frozen", "Reconciling");
                assertThat(status(namespace, "frozen").phase()).isEqualTo(Phase.PAUSED);
                cluster.agent().kill();
                held.set(Duration.between(paused, Instant.now()));
            });
            cluster.agent().stop();
            spin.nextFreeze().assertHides(held.get());
            assertExpires(namespace, "mortal", expiry, working);
            eventually("a frozen sandbox to end without an agent").until(() -> !mortal.isAlive());

            // The next agent finds a resume that nobody reported, and a request that nobody heard.
            Guests.ask(namespace, "frozen", "Paused");
            cluster.agent().start();
            Guests.awaitPhase(namespace, "frozen", Phase.PAUSED);
            assertThat(frozen.isPaused()).isTrue();
            Guests.resume(namespace, "frozen");
            spin.nextFreeze();
            spin.stop();
        }
        assertThat(status(namespace, "frozen").starts()).isEqualTo(1);
        Guests.assertRunsAsReported(namespace, "frozen");

        assertTtlOutlastsARestart(namespace, cluster, expiry, working);
    }

    /**
     * A ttl that was overdue when the controller came back needed no timer, and proved nothing. So a slow machine gets longer
     * ones, until the controller is working before the expiry.
     */
    private static void assertTtlOutlastsARestart(
            TestNamespace namespace, TestCluster cluster, Instant expiry, Instant working) {
        Duration left = TTL_LEFT;
        while (working.plusSeconds(1).isAfter(expiry)) {
            left = left.plus(Duration.between(expiry, working)).plus(TTL_LEFT);
            String name = "mortal-" + left.toSeconds();
            Guests.apply(namespace, name, ASLEEP + ", ttl: 1h");
            Guests.awaitPhase(namespace, name, Phase.PAUSED);
            expiry = shortenTtl(namespace, name, left);
            cluster.controller().restart();
            working = awaitController(namespace);
            assertExpires(namespace, name, expiry, working);
        }
    }

    /** No fixed ttl is both short and sure to outlast the starts. */
    private static Instant shortenTtl(TestNamespace namespace, String name, Duration left) {
        Instant readyAt = Instant.parse(status(namespace, name).readyAt());
        Duration ttl = Duration.between(readyAt, Instant.now()).plus(left).truncatedTo(ChronoUnit.SECONDS);
        Guests.apply(namespace, name, ASLEEP + ", ttl: " + ttl);
        Guests.awaitPhase(namespace, name, Phase.PAUSED);
        return readyAt.plus(ttl);
    }

    /** Returns a time by which the controller was working: it has refused a Sandbox, which takes no node's help. */
    private static Instant awaitController(TestNamespace namespace) {
        SandboxHandle.create(namespace, "refused-" + System.nanoTime(), SandboxHandle.BUSYBOX + ", ttl: 0s")
                .await("InvalidSpec");
        return Instant.now();
    }

    /** A ttl that began anew at the controller's restart would end later. */
    private static void assertExpires(TestNamespace namespace, String name, Instant expiry, Instant working) {
        Instant due = Collections.max(List.of(expiry, working));
        Guests.awaitPhase(namespace, name, Phase.EXPIRED);
        SandboxStatus status = status(namespace, name);
        assertThat(Instant.parse(status.expiresAt())).isEqualTo(expiry);
        assertThat(Instant.parse(status.finishedAt())).isBetween(expiry, due.plusSeconds(10));
    }

    private static SandboxStatus status(TestNamespace namespace, String name) {
        return namespace
                .client()
                .resources(Sandbox.class)
                .withName(name)
                .require()
                .readStatus();
    }
}
