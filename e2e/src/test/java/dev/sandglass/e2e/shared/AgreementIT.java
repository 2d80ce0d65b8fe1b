package dev.sandglass.e2e.shared;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Followers in a ring across the nodes pass timestamps on without a pause, while their clock is edited at random. */
@Disruptive
class AgreementIT {
    private static final int FOLLOWERS = 20;
    private static final int EDITS = 200;
    private static final Duration BOUND = Duration.ofMillis(5);
    private static final List<String> RATES = List.of("0", "0.5", "1", "1", "60", "3600", "86400");

    /** Each set goes to the start of a span of its own, and no run of edits gets out of one. */
    private static final int YEARS_PER_ERA = 4;

    private final Random random = new Random(Long.getLong("sandglass.seed", 1));
    private final List<Integer> eras = IntStream.range(1972 / YEARS_PER_ERA, 2112 / YEARS_PER_ERA)
            .boxed()
            .collect(Collectors.toCollection(ArrayList::new));

    /** The dates over which a rate was in force. */
    private record Stretch(Instant from, Instant to, double rate) {}

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void noMessageArrivesEarlyAndNoClockStepsBackButByASet(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        Collections.shuffle(eras, random);
        SharedClock clock = SharedClock.create(namespace, "ring", startOf(0));
        List<String> pods = clock.startFollowers("box", FOLLOWERS, cluster.nodes());
        List<Dialogue> ring = pods.stream()
                .map(pod -> new Dialogue(namespace, pod, "exchange", "ring"))
                .toList();
        try {
            ring.forEach(guest -> assertThat(guest.next()).isEqualTo("listening"));
            for (int i = 0; i < FOLLOWERS; i++) {
                String next = namespace
                        .awaitPod(pods.get((i + 1) % FOLLOWERS))
                        .getStatus()
                        .getPodIP();
                assertThat(ring.get(i).ask(next + (i == 0 ? " 2" : " 0"))).isEqualTo("connected");
            }

            List<Stretch> stretches = editAtRandom(clock);

            List<JsonNode> reports = new ArrayList<>();
            for (Dialogue guest : ring) {
                reports.add(Guests.json(guest.ask("stop")));
            }
            for (JsonNode report : reports) {
                assertThat(report.get("messages").asLong()).isGreaterThan(EDITS);
                assertThat(report.get("lost").asInt()).isZero();
                assertThat(report.get("events"))
                        .as("what a follower saw, the sets included")
                        .isNotEmpty()
                        .allSatisfy(event -> check(event, stretches));
            }
        } finally {
            for (Dialogue guest : ring) {
                guest.close();
            }
        }
        clock.assertFollowedBy(pods);
    }

    private List<Stretch> editAtRandom(SharedClock clock) {
        List<Stretch> stretches = new ArrayList<>();
        Timeline line = SharedClock.lineOf(clock.awaitFollowers(FOLLOWERS));
        int era = 0;
        long advance = 0;
        for (int i = 0; i < EDITS; i++) {
            int kind = random.nextInt(10);
            String edit = "rate: " + RATES.get(random.nextInt(RATES.size()));
            if (kind == 0 && era < eras.size() - 1) {
                advance = 0;
                edit = startOf(++era) + ", advance: null, step: null";
            } else if (kind < 5) {
                long length = random.nextLong(1, 86_400);
                advance += length;
                edit = "advance: %d, stepTimeout: 20ms, step: %s".formatted(advance, kind < 3 ? null : length / 3 + 1);
            }
            Instant from = line.dateAt(Instant.now());
            Timeline next = SharedClock.lineOf(clock.change(edit));
            Instant to = next.dateAt(Instant.now());
            double rate = line.rate().toNumber().max(next.rate().toNumber()).doubleValue();
            Instant begun = stretches.isEmpty() ? from : stretches.get(stretches.size() - 1).to;
            if (eraOf(from) == eraOf(to)) {
                stretches.add(new Stretch(begun, to, rate));
            } else {
                stretches.add(new Stretch(begun, line.dateAt(Instant.now()), rate));
                stretches.add(new Stretch(next.date(), to, rate));
            }
            line = next;
        }
        stretches.add(new Stretch(
                stretches.get(stretches.size() - 1).to,
                line.dateAt(Instant.now().plusSeconds(60)),
                line.rate().toNumber().doubleValue()));
        return stretches;
    }

    private void check(JsonNode event, List<Stretch> stretches) {
        Instant before = Guests.date(event.get("before"));
        Instant after = Guests.date(event.get("after"));
        String kind = event.get("kind").asText();
        assertThat(kind).as("a clock that went from %s to %s", before, after).isNotEqualTo("monotonic");
        if (eraOf(before) != eraOf(after)) {
            assertThat(eraOf(after))
                    .as("the set after which a %s of %s met %s", kind, before, after)
                    .isGreaterThan(eraOf(before));
            return;
        }
        assertThat(kind).as("what went from %s back to %s", before, after).isEqualTo("message");
        double rate = stretches.stream()
                .filter(stretch -> !stretch.from.isAfter(before) && !stretch.to.isBefore(after))
                .mapToDouble(Stretch::rate)
                .max()
                .orElse(1);
        assertThat(Duration.between(after, before))
                .as("how early a message of %s arrived at the rate %s", before, rate)
                .isLessThanOrEqualTo(BOUND.multipliedBy((long) Math.max(1, rate)));
    }

    private String startOf(int era) {
        return "start: '%d-01-01T00:00:00Z'".formatted(eras.get(era) * YEARS_PER_ERA);
    }

    private int eraOf(Instant date) {
        return eras.indexOf(date.atZone(ZoneOffset.UTC).getYear() / YEARS_PER_ERA);
    }
}
