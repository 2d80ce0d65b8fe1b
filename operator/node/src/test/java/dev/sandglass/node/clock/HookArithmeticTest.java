package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.node.launch.Sanitized;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories, through the hook's own arithmetic and through {@link Timeline}. The TSC is measured with an error. */
class HookArithmeticTest {
    private static final long HERTZ = 3_000_000_000L;
    private static final long[] RATES = {
        0, 1, 500_000, 1_000_000, 1_000_000, 60_000_000, 3_600_000_000L, 86_400_000_000L
    };
    private static final long DAY = Duration.ofDays(1).toNanos();

    private static Path program;

    @TempDir
    Path folder;

    /** A line of the program's input. */
    private record Update(
            long passed,
            long hertz,
            boolean frozen,
            long rate,
            long advanced,
            long skipped,
            long sets,
            long setTo,
            long anchor) {
        Update(long passed, long hertz, boolean frozen, long rate, long advanced, long skipped, long sets, long setTo) {
            this(passed, hertz, frozen, rate, advanced, skipped, sets, setTo, 0);
        }

        String line() {
            return "%d %d %d %d %d %d %d %d %d"
                    .formatted(passed, hertz, frozen ? 1 : 0, rate, advanced, skipped, sets, setTo, anchor);
        }

        Rate rateInForce() {
            return frozen ? Rate.STANDING : new Rate(rate);
        }
    }

    /** A line of its output. */
    private record Shown(long dateBefore, long monotonicBefore, long date, long monotonic, long onTimeline) {}

    @BeforeAll
    static void build() throws IOException {
        program = Sanitized.build("timeline");
    }

    static IntStream seeds() {
        return IntStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noClockStepsBackUnaskedAndBothSidesAgree(int seed) throws Exception {
        List<Update> updates = history(new Random(seed));
        List<Shown> shown = run(updates);

        Instant real = Instant.ofEpochSecond(1_800_000_000);
        Timeline line = new Timeline(real, real, Rate.REAL_TIME);
        for (int i = 1; i < updates.size(); i++) {
            Update last = updates.get(i - 1);
            Update next = updates.get(i);
            Shown now = shown.get(i);
            real = real.plusNanos(next.passed);
            boolean sets = next.sets != last.sets;
            long added = next.advanced - last.advanced;
            Instant expected = sets
                    ? Words.date(next.setTo + next.advanced)
                    : line.dateAt(real).plusNanos(added);

            assertThat(now.monotonicBefore).isGreaterThanOrEqualTo(shown.get(i - 1).monotonic);
            assertThat(now.dateBefore).isGreaterThanOrEqualTo(shown.get(i - 1).date);
            assertThat(now.monotonic).as("update %d", i).isGreaterThanOrEqualTo(now.monotonicBefore);
            if (!sets && added >= 0) {
                assertThat(now.date).as("update %d", i).isGreaterThanOrEqualTo(now.dateBefore);
            }
            // A new rate begins where the guest is, if the error of the TSC has put it ahead.
            boolean catchesUp = !next.rateInForce().equals(last.rateInForce()) && !sets && added >= 0;
            assertThat(now.onTimeline)
                    .as("update %d", i)
                    .isEqualTo(Math.max(Words.of(expected), catchesUp ? now.dateBefore : 0));
            // Within a real millisecond, or to the nanosecond while it stands.
            assertThat(Math.abs(now.date - now.onTimeline))
                    .as("update %d", i)
                    .isLessThanOrEqualTo(next.rateInForce().millionths() + (next.frozen || next.rate == 0 ? 0 : 10));
            if (added != 0 || sets || next.rate != last.rate || next.frozen != last.frozen) {
                line = new Timeline(real, Words.date(now.onTimeline), next.rateInForce());
            }
        }
    }

    @Test
    void clockThatRunsIntoTheEndStandsThereUntilItIsSetBack() throws Exception {
        long rate = RATES[RATES.length - 1];
        long nearEnd = Words.of(Timeline.END) - 3 * DAY / 2;
        // Each update is late.
        List<Update> updates = new ArrayList<>(
                Collections.nCopies(5, new Update(1_400_000_000, HERTZ, false, rate, 0, 0, 1, nearEnd)));
        updates.addAll(Collections.nCopies(2, new Update(1_000_000_000, HERTZ, false, rate, 0, 0, 2, DAY)));

        List<Shown> shown = run(updates);

        assertThat(shown.get(4).date).isEqualTo(shown.get(3).date).isEqualTo(Words.of(Timeline.END));
        assertThat(shown.get(4).monotonic).isEqualTo(shown.get(3).monotonic);
        assertThat(shown.get(6).onTimeline).isEqualTo(2 * DAY);
    }

    @Test
    void followerThatHearsLateOfALowerRateStandsUntilTheSharedLineCatchesUp() throws Exception {
        long second = 1_000_000_000;
        long begun = 1_800_000_000 * second;
        // The rate fell from 10 to 1 after a second, and the follower hears of it a second later.
        List<Update> updates =
                new ArrayList<>(Collections.nCopies(1, new Update(0, HERTZ, false, 10_000_000, 0, 0, 1, DAY, begun)));
        updates.add(new Update(second, HERTZ, false, 10_000_000, 0, 0, 1, DAY, begun));
        updates.addAll(Collections.nCopies(
                12, new Update(second, HERTZ, false, 1_000_000, 0, 0, 1, DAY + 10 * second, begun + second)));

        List<Shown> shown = run(updates);

        assertThat(shown)
                .map(now -> Math.round((now.date - DAY) / 1e9))
                .containsExactly(0L, 10L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 20L, 21L, 22L);
        assertThat(shown).map(Shown::date).isSorted();
        assertThat(shown.get(5).monotonic - shown.get(4).monotonic)
                .as("a second of its sleeps meanwhile")
                .isBetween(second - 1000, second + 1000);
    }

    private static List<Update> history(Random random) {
        List<Update> updates = new ArrayList<>(List.of(new Update(0, HERTZ, false, 1_000_000, 0, 0, 0, 0)));
        while (updates.size() < 1000) {
            Update last = updates.get(updates.size() - 1);
            int change = random.nextInt(8);
            long skip = change == 0 ? random.nextLong(random.nextBoolean() ? 1000 : DAY) : 0;
            updates.add(new Update(
                    random.nextLong(1, random.nextBoolean() ? 1_000_000 : 1_000_000_000),
                    HERTZ + random.nextLong(-HERTZ / 10_000, HERTZ / 10_000),
                    last.frozen ^ (change == 1),
                    change == 2 || change == 3 ? RATES[random.nextInt(RATES.length)] : last.rate,
                    change == 4 ? last.advanced / 2 : last.advanced + skip,
                    last.skipped + skip,
                    last.sets + (change == 5 ? 1 : 0),
                    change == 5 ? random.nextLong(DAY, 50_000 * DAY) : last.setTo));
        }
        return updates;
    }

    private List<Shown> run(List<Update> updates) throws Exception {
        Path input = Files.write(
                folder.resolve("updates"), updates.stream().map(Update::line).toList());
        Process process = new ProcessBuilder(program.toString())
                .redirectInput(input.toFile())
                .redirectErrorStream(true)
                .start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as("%s", lines.get(lines.size() - 1)).isZero();
        return lines.stream()
                .map(line -> Stream.of(line.split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray())
                .map(at -> new Shown(at[0], at[1], at[2], at[3], at[4]))
                .toList();
    }
}
