package dev.sandglass.node.snapshot.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.snapshot.memory.statefile.ObjectGraphs;
import dev.sandglass.node.snapshot.memory.statefile.StateFile;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import dev.sandglass.node.snapshot.memory.statefile.WireInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
    @TempDir
    Path folder;

    private Path retime(byte[] file, long shift) throws IOException {
        Path target = folder.resolve("retimed");
        Path saved = Files.createDirectories(folder.resolve("saved"));
        Files.write(saved.resolve("checkpoint.img"), file);
        FileTree.delete(target);
        Checkpoint.retime(saved, target, shift, "copy");
        return target.resolve("checkpoint.img");
    }

    private static byte[] objectsOf(Path file) throws IOException {
        ByteArrayOutputStream objects = new ByteArrayOutputStream();
        try (StateFile state = StateFile.open(file)) {
            new WireInput(state).copyRest(objects);
        }
        return objects.toByteArray();
    }

    @ParameterizedTest
    @CsvSource({"0, 34560000000000000", "1, -2592000000000000", "7, -1699999999999999999", "4096, 0"})
    void datesMoveAndNothingElseInEitherFraming(int piece, long shift) throws IOException {
        Path retimed = retime(FakeStateFile.file(FakeStateFile.objects(0), piece), shift);

        assertThat(objectsOf(retimed)).isEqualTo(FakeStateFile.objects(shift));
        assertThat(Files.size(retimed) == FakeStateFile.file(FakeStateFile.objects(shift), 0).length)
                .isEqualTo(piece == 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 64})
    void savedFileStaysAsItIs(int piece) throws IOException {
        retime(FakeStateFile.file(FakeStateFile.objects(0), piece), 5);

        assertThat(objectsOf(folder.resolve("saved/checkpoint.img"))).isEqualTo(FakeStateFile.objects(0));
    }

    @Test
    void dateOfTheCheckpointIsGivenOnTheNewClock() throws IOException {
        retime(FakeStateFile.file(FakeStateFile.objects(0), 0), 0);

        assertThat(Checkpoint.retime(folder.resolve("saved"), folder.resolve("again"), -7, "copy"))
                .isEqualTo(Instant.EPOCH.plusNanos(FakeStateFile.BOOT + 40 - 7));
    }

    @ParameterizedTest
    @CsvSource({
        "timerfd.TimerFileDescription, clock, false",
        "kernel.IntervalTimer, clock, false",
        "timerfd.TimerFileDescription, val, true"
    })
    void timerKeepsItsDateInAReleaseThatRunsRelativeOnesOnTheMonotonicClock(String owner, String field, boolean moves)
            throws IOException {
        long next = FakeStateFile.BOOT + 123_456_789;
        Map<String, ?> timer = Map.of("clock", FakeStateFile.WALL, "setting.Enabled", 1, "setting.Next.ns", next);
        byte[] objects = FakeStateFile.objects(List.of(
                new FakeStateFile.Saved(2, "ktime.SampledTimer", timer),
                new FakeStateFile.Saved(3, owner, Map.of(field, FakeStateFile.WALL))));
        List<Long> ends = new ArrayList<>();

        ObjectGraphs.walk(retime(FakeStateFile.file(objects, 0), 1000), new Visitor() {
            @Override
            public Map<String, Set<String>> fields() {
                return Map.of("ktime.SampledTimer", Set.of("setting.Next.ns"));
            }

            @Override
            public void visit(Struct struct) {
                ends.add(struct.number("setting.Next.ns"));
            }
        });

        assertThat(ends).containsExactly(moves ? next + 1000 : next);
    }

    static Stream<Arguments> unknown() {
        byte[] good = FakeStateFile.file(FakeStateFile.objects(0), 0);
        byte[] nested = new byte[2000];
        Arrays.fill(nested, (byte) 1);
        byte[] start = {-127, -128, -128, -128, -128, -128, -128, -128, -128, 1, 2, 1, 14};
        System.arraycopy(start, 0, nested, 0, start.length);
        byte[] ofGraphEngine = {-127, -128, -128, -128, -128, -128, -128, -128, -64, 1, 0};
        return Stream.of(
                Arguments.of(FakeStateFile.file(ofGraphEngine, 0), "the state engine graph"),
                Arguments.of(replaced(good, "gVisorSF", "somefile"), "does not start as one"),
                Arguments.of(replaced(good, "none", "fast"), "uncompressed"),
                Arguments.of(Arrays.copyOf(good, 200), "truncated"),
                Arguments.of(replaced(good, "saveRealtime", "saveWalltime"), "has no saveRealtime"),
                Arguments.of(replaced(good, "Timekeeper", "Timekipper"), "holds no timekeeper"),
                Arguments.of(FakeStateFile.file(nested, 0), "nested more than"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unknown")
    void fileThatIsNotUnderstoodIsRefused(byte[] file, String cause) {
        assertThatThrownBy(() -> retime(file, 1))
                .isInstanceOf(StateFileException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 64})
    @Timeout(300)
    void mutatedFileIsRetimedOrRefusedAndNeverMuchLarger(int piece) throws IOException {
        byte[] good = FakeStateFile.file(Arrays.copyOf(FakeStateFile.objects(0), 800), piece);
        Random random = new Random(piece);
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] file = good.clone();
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(file.length);
                Arrays.fill(
                        file, at, Math.min(file.length, at + 1 + random.nextInt(2) * 9), (byte) random.nextInt(256));
            }
            try {
                assertThat(Files.size(retime(file, -5))).isLessThan(2L * good.length);
            } catch (StateFileException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(300, 2990);
    }

    private static byte[] replaced(byte[] file, String text, String replacement) {
        return new String(file, ISO_8859_1).replace(text, replacement).getBytes(ISO_8859_1);
    }
}
