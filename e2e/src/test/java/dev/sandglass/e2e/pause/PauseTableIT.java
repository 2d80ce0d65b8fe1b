package dev.sandglass.e2e.pause;

import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What each clock of an idle guest does during a pause, for each choice of options. All are paused together. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@AlsoOnOldStack
class PauseTableIT {
    private static final Duration PAUSE = Duration.ofSeconds(4);
    private static final List<Row> ROWS = List.of(
            new Row("no-options", "", false),
            new Row("offset", "clock: {offset: -30d}", true),
            new Row("start", "clock: {start: '2001-01-01T00:00:00Z'}", true),
            new Row("freeze", "clock: {pause: freeze}", true),
            new Row("offset-freeze", "clock: {offset: +1y, pause: freeze}", true),
            new Row("continue", "clock: {offset: -30d, pause: continue}", false));

    record Row(String name, String options, boolean frozen) {}

    private record Look(Instant asked, JsonNode seen, Instant answered) {}

    private final TestNamespace namespace;
    private final Map<Row, Look> looksBefore = new HashMap<>();
    private final Map<Row, JsonNode> clocksWhilePaused = new HashMap<>();

    PauseTableIT(TestNamespace namespace) {
        this.namespace = namespace;
    }

    @BeforeAll
    void pauseAll() throws InterruptedException {
        ROWS.forEach(row -> Guests.apply(namespace, row.name(), row.options()));
        ROWS.forEach(row -> Guests.awaitPhase(namespace, row.name(), Phase.RUNNING));
        for (Row row : ROWS) {
            looksBefore.put(row, look(row));
            Guests.pause(namespace, row.name());
            clocksWhilePaused.put(row, reportedClock(row));
        }
        Thread.sleep(PAUSE.toMillis());
    }

    @ParameterizedTest
    @FieldSource("ROWS")
    void pauseFreezesTimeOrLetsItRun(Row row) {
        Guests.resume(namespace, row.name());
        Look before = looksBefore.get(row);
        Look after = look(row);

        JsonNode whilePaused = clocksWhilePaused.get(row);
        assertThat(whilePaused.has("frozenAt")).isEqualTo(row.frozen());
        assertThat(reportedClock(row).has("frozenAt")).isFalse();
        Duration lost =
                row.options().isEmpty() ? Duration.ZERO : Guests.statusSeconds(namespace, row.name(), "frozenSeconds");
        if (row.frozen()) {
            assertThat(lost).isGreaterThan(PAUSE);
            assertThat(Instant.parse(whilePaused.get("frozenAt").asText()))
                    .isBetween(
                            Guests.date(before.seen().get("vdso")),
                            Guests.date(after.seen().get("vdso")).plus(TOLERANCE));
        } else {
            assertThat(lost).isZero();
        }
        Duration least =
                Duration.between(before.answered(), after.asked()).minus(lost).minus(TOLERANCE);
        Duration most =
                Duration.between(before.asked(), after.answered()).minus(lost).plus(TOLERANCE);
        for (String clock : List.of("vdso", "syscall", "monotonicVdso", "monotonicSyscall")) {
            Duration passed = Guests.length(after.seen().get(clock))
                    .minus(Guests.length(before.seen().get(clock)));
            assertThat(passed).as(clock).isBetween(least, most);
        }
    }

    private Look look(Row row) {
        return new Look(Instant.now(), Guests.probe(namespace, row.name(), "look"), Instant.now());
    }

    private JsonNode reportedClock(Row row) {
        return namespace.get("sbx/" + row.name()).at("/status/clock");
    }
}
