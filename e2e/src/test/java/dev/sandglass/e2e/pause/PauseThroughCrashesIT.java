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
import dev.sandglass.e2e.harness.Witness;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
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
        Sentry mortal = Sentry.of(cluster, namespace, "mortal");
        assertThat(mortal.isAlive()).isTrue();

        try (Witness spin = new Witness(namespace, "frozen", "spin")) {
            Instant expiry = shortenTtl(namespace);
            // The kills land wherever the pause has got to.
            Guests.ask(namespace, "frozen", "Paused");
            cluster.agent().kill();
            cluster.controller().kill();
            cluster.agent().awaitRestart();
            cluster.controller().awaitRestart();
            Guests.awaitPhase(namespace, "frozen", Phase.PAUSED);
            Instant paused = Instant.now();

            cluster.agent().kill();
            cluster.agent().stop();
            Guests.ask(namespace, "frozen", "Running");
            namespace.awaitCondition("sandbox/frozen", "Reconciling");
            assertExpires(namespace, expiry);
            eventually("a frozen sandbox to end without an agent").until(() -> !mortal.isAlive());
            assertThat(status(namespace, "frozen").phase()).isEqualTo(Phase.PAUSED);

            Duration held = Duration.between(paused, Instant.now());
            cluster.agent().start();
            Guests.awaitPhase(namespace, "frozen", Phase.RUNNING);
            spin.nextFreeze().assertHides(held);
            spin.stop();
        }
        assertThat(status(namespace, "frozen").starts()).isEqualTo(1);
        Guests.assertRunsAsReported(namespace, "frozen");
    }

    /** No fixed ttl is both short and sure to outlast the starts. */
    private static Instant shortenTtl(TestNamespace namespace) {
        Instant readyAt = Instant.parse(status(namespace, "mortal").readyAt());
        Duration ttl = Duration.between(readyAt, Instant.now()).plus(TTL_LEFT).truncatedTo(ChronoUnit.SECONDS);
        Guests.apply(namespace, "mortal", ASLEEP + ", ttl: " + ttl);
        Guests.awaitPhase(namespace, "mortal", Phase.PAUSED);
        return readyAt.plus(ttl);
    }

    /** Call it once the controller is known to work again. A ttl that began anew at its restart would end later. */
    private static void assertExpires(TestNamespace namespace, Instant expiry) {
        Instant due = Collections.max(List.of(expiry, Instant.now()));
        Guests.awaitPhase(namespace, "mortal", Phase.EXPIRED);
        SandboxStatus status = status(namespace, "mortal");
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
