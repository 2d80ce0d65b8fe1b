package dev.sandglass.api.clock;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class ClockParserPropertiesTest {
    private static final String SEED = "20250301";
    private static final long LIMIT_NANOS = 4_607_409_600_000_000_000L;
    private final ClockParser parser = new ClockParser("clock.");

    @Property(seed = SEED)
    void everySpellingOfADurationReadsTheSame(@ForAll @LongRange(min = -LIMIT_NANOS, max = LIMIT_NANOS) long nanos) {
        Duration duration = Duration.ofNanos(nanos);
        String iso = (nanos < 0 ? "-" : "") + duration.abs();
        assertThat(Durations.parse("f", iso)).isEqualTo(duration);
        assertThat(Durations.parse("f", Durations.format(duration))).isEqualTo(duration);
        assertThat(Durations.parse("f", Durations.toSeconds(duration).toPlainString()))
                .isEqualTo(duration);
    }

    @Property(seed = SEED)
    void oneSignCoversAllUnits(
            @ForAll @IntRange(max = 100) int years,
            @ForAll @IntRange(max = 999) int weeks,
            @ForAll @IntRange(max = 99_999) int minutes,
            @ForAll @IntRange(max = 99_999) int millis) {
        assertThat(Durations.parse("f", "-%dy %d weeks%dm%d ms".formatted(years, weeks, minutes, millis)))
                .isEqualTo(Duration.ofDays(365L * years + 7L * weeks)
                        .plusMinutes(minutes)
                        .plusMillis(millis)
                        .negated());
    }

    @Property(seed = SEED)
    void startIsTheSameInstantInEveryZoneAndLayout(
            @ForAll @LongRange(max = 4_638_902_399_999_999_999L) long nanos,
            @ForAll @IntRange(min = -18 * 60, max = 18 * 60) int zoneMinutes,
            @ForAll("layouts") String layout) {
        Instant start = Instant.EPOCH.plusNanos(nanos);
        String text =
                DateTimeFormatter.ofPattern(layout).format(start.atOffset(ZoneOffset.ofTotalSeconds(zoneMinutes * 60)));
        assertThat(parser.parse(null, text, null, Instant.EPOCH).orElseThrow().wall())
                .isEqualTo(new WallClock.Start(start));
    }

    @Property(seed = SEED, tries = 5000)
    void anyTextIsReadOrRefusedWithAWayOut(@ForAll("nearMisses") String text) {
        assertReadOrRefused(() -> parser.parse(text, null, null, Instant.EPOCH));
        assertReadOrRefused(() -> parser.parse(null, text, null, Instant.EPOCH));
    }

    @Provide
    Arbitrary<String> layouts() {
        return Arbitraries.of(
                "uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX",
                "uuuu-MM-dd HH:mm:ss.SSSSSSSSSxx",
                "uuuuMMdd'T'HHmmss,SSSSSSSSSX");
    }

    @Provide
    Arbitrary<String> nearMisses() {
        return Arbitraries.of("-|+| |.|,|:|0|9|99999999999|e|P|T|M|d|ms|Z|2025-03-01|T09:00|+05".split("\\|", -1))
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }

    private static void assertReadOrRefused(Supplier<Object> parse) {
        try {
            assertThat(parse.get()).isNotNull();
        } catch (InvalidValueException e) {
            assertThat(e).hasMessageMatching("clock\\.(offset|start) \".*\" .+; write .+");
        }
    }
}
