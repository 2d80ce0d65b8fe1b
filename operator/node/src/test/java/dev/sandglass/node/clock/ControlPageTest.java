package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.clock.WallClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ControlPageTest {
    private static final long ADDRESS = 4096;

    @TempDir
    Path folder;

    private Path memory;
    private ControlPage page;

    @BeforeEach
    void open() throws IOException {
        memory = Files.write(folder.resolve("mem"), new byte[8192]);
        page = new ControlPage(memory, ADDRESS);
    }

    @AfterEach
    void close() throws IOException {
        page.close();
    }

    static Stream<ClockOptions> options() {
        return Stream.of(
                new ClockOptions(new WallClock.Node(), PauseMode.FREEZE),
                new ClockOptions(new WallClock.Offset(Duration.ZERO), PauseMode.CONTINUE),
                new ClockOptions(new WallClock.Offset(Duration.ofDays(146 * 365).plusNanos(1)), PauseMode.FREEZE),
                new ClockOptions(new WallClock.Start(Instant.EPOCH), PauseMode.FREEZE),
                new ClockOptions(
                        new WallClock.Start(Instant.parse("2116-12-31T23:59:59.999999999Z")), PauseMode.CONTINUE));
    }

    @ParameterizedTest
    @MethodSource("options")
    void optionsAreReadBackExactly(ClockOptions options) throws IOException {
        arm(options);

        assertThat(page.request().notes().effectiveOptions()).contains(options);
        assertThat(page.state().line().offset()).isEqualTo(Duration.ofNanos(-7));
    }

    @Test
    void sandboxWithoutOptionsHasNone() throws IOException {
        arm(null);

        assertThat(page.request().notes().effectiveOptions()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0, no setting",
        "128, unknown kind of clock",
        "132, unknown pause mode",
        "24, negative length",
        "168, does not know"
    })
    void pageThatTheSentryHasSpoiledIsNotBelieved(int offset, String cause) throws IOException {
        arm(ClockOptions.DEFAULTS);
        poke(offset, 77);

        assertThatThrownBy(() -> {
                    page.state();
                    page.request();
                })
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @MethodSource("options")
    void requestCountsOnceTheHookHasAppliedIt(ClockOptions options) throws IOException {
        poke(ControlLayout.VERSION, (int) ControlLayout.TIMELINE_VERSION);
        arm(null);
        poke(ControlLayout.REQUESTS_APPLIED, 1);
        HookRequest first = page.request();
        var notes =
                new HookRequest.Notes(options, true, HookRequest.digestOf("again"), Instant.EPOCH.plusNanos(5), true);
        var next = new HookRequest(
                new Rate(1), Duration.ofDays(1), Duration.ofDays(2), 3, new WallClock.Start(Timeline.END), null, notes);

        page.publish(next);
        assertThat(page.hasAppliedAll()).isFalse();
        assertThat(page.request()).isEqualTo(first);

        poke(ControlLayout.REQUESTS_APPLIED, 2);
        assertThat(page.hasAppliedAll()).isTrue();
        assertThat(page.request()).isEqualTo(next);
    }

    private void arm(ClockOptions options) throws IOException {
        var notes = new HookRequest.Notes(options, false, 0, Instant.EPOCH, false);
        WallClock beginning = new WallClock.Offset(Duration.ofNanos(-7));
        page.arm(
                new HookRequest(Rate.REAL_TIME, Duration.ZERO, Duration.ZERO, 1, beginning, null, notes),
                Instant.now(),
                false);
    }

    /** Writes as the sentry could. */
    private void poke(int offset, int value) throws IOException {
        try (FileChannel sentry = FileChannel.open(memory, StandardOpenOption.WRITE)) {
            sentry.write(ByteBuffer.wrap(new byte[] {(byte) value}), ADDRESS + offset);
        }
    }
}
