package dev.sandglass.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.FakeCluster;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiryTest {
    private static final Duration ABANDON_AFTER = Duration.ofMinutes(10);
    private static final Instant ASKED = Instant.parse("2026-01-01T00:00:00.700Z");

    @ParameterizedTest
    @CsvSource(textBlock = """
            # start, heard later by, the API server's clock, the controller's clock
            PT0.1S,  PT0S,           PT0S,                   PT0S
            PT4M,    PT0S,           PT0S,                   PT0S
            PT4M,    PT3M,           PT0S,                   PT0S
            PT4M,    PT3M,           PT-5H,                  PT-5H
            PT4M,    PT0S,           PT0S,                   PT1H
            PT0.1S,  PT0S,           PT1H,                   PT0S
            """)
    void renewalsKeepBetweenHalfAndAllOfAbandonAfterAhead(
            Duration start, Duration late, Duration serverSkew, Duration controllerSkew) {
        Instant ready = ASKED.plus(start);
        Resource sandbox = new Resource(
                Kind.SANDBOX,
                FakeCluster.yaml("{metadata: {creationTimestamp: '%s'}, status: {readyAt: '%s'}}"
                        .formatted(
                                ASKED.plus(serverSkew).truncatedTo(ChronoUnit.SECONDS), ready.plus(controllerSkew))));
        Instant now = ready.plus(late);
        Expiry expiry = Expiry.of(sandbox, ASKED, now, ABANDON_AFTER);
        Duration ttl = ABANDON_AFTER;

        while (now.isBefore(ready.plus(ABANDON_AFTER.multipliedBy(10)))) {
            now = now.plus(Expiry.checkPeriod(ABANDON_AFTER));
            assertThat(Duration.between(now, ready.plus(ttl))).isGreaterThan(ABANDON_AFTER.dividedBy(2));
            if (expiry.isDue(now, ABANDON_AFTER)) {
                expiry = expiry.movedTo(now.plus(ABANDON_AFTER));
                ttl = expiry.ttl();
            }
            assertThat(Duration.between(now, ready.plus(ttl))).isLessThan(ABANDON_AFTER.plusSeconds(2));
        }
    }
}
