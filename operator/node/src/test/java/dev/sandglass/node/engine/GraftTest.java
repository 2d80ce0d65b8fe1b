package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.clock.ControlLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GraftTest {
    private static final byte[] HOOK = {1, 2, 3, 4};

    @TempDir
    Path folder;

    private Path write(byte[] program) throws IOException {
        return Files.write(folder.resolve("sentry"), program);
    }

    @Test
    void firstReleasesHookGetsBothAssemblyFunctionsAndNotTheWrapper() throws IOException {
        Path sentry = write(FakeSentry.build(FakeSentry.FUNCTIONS));

        long control = Graft.apply(sentry, HOOK, 1);

        ElfProgram grafted = new ElfProgram(ByteBuffer.wrap(Files.readAllBytes(sentry)));
        long hook = control - 4096;
        assertThat(grafted.part(grafted.offsetOf(hook, 4), 4)).isEqualTo(ByteBuffer.wrap(HOOK));
        assertThat(grafted.part(FakeSentry.TEXT, 1).get()).isZero();
        assertThat(jumpTarget(grafted, 1)).isEqualTo(hook);
        assertThat(jumpTarget(grafted, 2)).isEqualTo(hook + 64);
        ByteBuffer callers = grafted.part(grafted.offsetOf(control + ControlLayout.CALLERS, 32), 32);
        assertThat(List.of(callers.getLong(), callers.getLong(), callers.getLong(), callers.getLong()))
                .containsExactly(function(3), function(4), function(4), function(5));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void hookGetsItsCallsAndLearnsWhatThisReleaseHas(boolean isCurrent) throws IOException {
        List<String> functions = new ArrayList<>(FakeSentry.FUNCTIONS);
        if (isCurrent) {
            functions.addAll(List.of(
                    FakeSentry.KERNEL + "(*Timekeeper).endRestore", FakeSentry.KERNEL + "(*Timekeeper).addRef"));
        }
        Path sentry = write(FakeSentry.build(functions));

        long control = Graft.apply(sentry, HOOK, Graft.REVISION);

        ElfProgram grafted = new ElfProgram(ByteBuffer.wrap(Files.readAllBytes(sentry)));
        long hook = control - 8192;
        assertThat(List.of(
                        jumpTarget(grafted, 1),
                        jumpTarget(grafted, 5),
                        jumpTarget(grafted, 6),
                        jumpTarget(grafted, 7),
                        jumpTarget(grafted, 8)))
                .containsExactly(hook, hook + 64, hook + 128, hook + 256, hook + 384);
        assertThat(grafted.part(FakeSentry.NANOSLEEP_POINTER, 8).getLong()).isEqualTo(hook + 192);
        long[] noted = new long[11];
        grafted.part(grafted.offsetOf(control + ControlLayout.SENTRY, 88), 88)
                .asLongBuffer()
                .get(noted);
        assertThat(noted)
                .containsExactly(
                        FakeSentry.BASE + FakeSentry.RUNTIME_CLOCK,
                        function(10),
                        function(7) + 6,
                        function(7) + 6 + 0x14,
                        FakeSentry.BOOT_TIME_AT,
                        FakeSentry.START_TIME_AT,
                        function(9),
                        function(10),
                        isCurrent ? function(11) : 0,
                        isCurrent ? function(12) : 0,
                        isCurrent ? 1 : 0);
    }

    @Test
    void headerTableMovesPastTheZeroedDataAndKeepsItsDistanceFromTheStart() throws IOException {
        Path sentry = write(FakeSentry.build(FakeSentry.FUNCTIONS));

        Graft.apply(sentry, HOOK, Graft.REVISION);

        ElfProgram grafted = new ElfProgram(ByteBuffer.wrap(Files.readAllBytes(sentry)));
        long table = grafted.part(ElfProgram.SEGMENT_TABLE_AT, 8).getLong();
        assertThat(table).isGreaterThanOrEqualTo(FakeSentry.SIZE + FakeSentry.ZEROED_DATA);
        assertThat(grafted.segments().get(0).address()).isEqualTo(FakeSentry.BASE + table);
        assertThat(grafted.loads()).extracting(ElfProgram.Segment::flags).containsExactly(7, 5, 6);
    }

    static Stream<Arguments> unusable() {
        byte[] stock = FakeSentry.build(FakeSentry.FUNCTIONS);
        return Stream.of(
                Arguments.of(new byte[0], "not an ELF program"),
                Arguments.of("#!/bin/sh\nexec runsc\n".getBytes(US_ASCII), "not an ELF program"),
                Arguments.of(Arrays.copyOf(stock, 20), "truncated"),
                Arguments.of(Arrays.copyOf(stock, stock.length / 2), "truncated"),
                Arguments.of(with(stock, 18, 183), "built for arm64"),
                Arguments.of(with(stock, 4, 1), "only x86-64"),
                Arguments.of(with(stock, 16, 3), "position-independent"),
                Arguments.of(with(stock, 60, 0), "not a Go program"),
                Arguments.of(with(stock, 0x2000, 0xfa), "Go 1.20"),
                Arguments.of(with(stock, FakeSentry.NANOSLEEP_POINTER, 1), "calls ClockNanosleep in another way"),
                Arguments.of(with(stock, 0xc02, 'x'), "keeps its bootTime in another way"),
                Arguments.of(
                        with(stock, FakeSentry.TEXT + 7 * FakeSentry.FUNCTION_SIZE, 0),
                        "begins a function in an unknown way"),
                Arguments.of(FakeSentry.build(List.of("main.main")), "so it is not gVisor"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unusable")
    void unusableProgramIsRefusedWithItsCauseAndNotChanged(byte[] program, String cause) throws IOException {
        Path sentry = write(program);

        assertThatThrownBy(() -> Graft.apply(sentry, HOOK, Graft.REVISION))
                .isInstanceOf(UnsupportedEngineException.class)
                .hasMessageContaining(cause);
        assertThat(sentry).hasBinaryContent(program);
    }

    @Test
    void engineIsNotGraftedTwice() throws IOException {
        Path sentry = write(FakeSentry.build(FakeSentry.FUNCTIONS));
        Graft.apply(sentry, HOOK, Graft.REVISION);

        assertThatThrownBy(() -> Graft.apply(sentry, HOOK, Graft.REVISION)).hasMessageContaining("redirected already");
    }

    @Test
    void damagedHeadersGiveARefusalAndNoOtherFailure() throws IOException {
        byte[] stock = FakeSentry.build(FakeSentry.FUNCTIONS);
        int[] headers = {0, 64, 0x2000, 0x2600, 0x2700, 0x2f40};
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 2000; round++) {
            Path sentry = write(
                    with(stock, headers[random.nextInt(headers.length)] + random.nextInt(190), random.nextInt(256)));
            try {
                Graft.apply(sentry, HOOK, Graft.REVISION);
            } catch (UnsupportedEngineException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(100, 1900);
    }

    private static byte[] with(byte[] program, int offset, int value) {
        byte[] changed = program.clone();
        changed[offset] = (byte) value;
        return changed;
    }

    private static long function(int index) {
        return FakeSentry.BASE + FakeSentry.TEXT + (long) index * FakeSentry.FUNCTION_SIZE;
    }

    private static long jumpTarget(ElfProgram program, int index) throws IOException {
        ByteBuffer jump = program.part(program.offsetOf(function(index), 5), 5);
        assertThat(jump.get()).isEqualTo((byte) 0xe9);
        return function(index) + 5 + jump.getInt();
    }
}
