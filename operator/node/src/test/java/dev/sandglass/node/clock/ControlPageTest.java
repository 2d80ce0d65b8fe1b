package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.host.HostClock;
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
    private static final HostClock.Reading NOW = new HostClock.Reading(1_800_000_000_000_000_000L, 5_000);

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
        ClockSetting setting = ClockSetting.initial(options.wall(), NOW);

        page.arm(options, setting);

        assertThat(page.options()).contains(options);
        assertThat(page.setting()).isEqualTo(setting);
    }

    @Test
    void thawTakesThePauseOffBothClocksEvenIfTheNodesDateWasSet() throws IOException {
        Instant start = Instant.parse("2000-01-01T00:00:00Z");
        page.arm(null, ClockSetting.initial(new WallClock.Start(start), NOW));
        HostClock.Reading later = new HostClock.Reading(NOW.realtime() + 9_000, NOW.monotonic() + 700);

        page.publish(page.setting().freeze(new HostClock.Moment(NOW, 42)));
        assertThat(page.setting().guestTime(later)).isEqualTo(start);
        page.publish(page.setting().thaw(later));

        assertThat(page.setting().frozen()).isFalse();
        assertThat(page.setting().guestTime(later)).isEqualTo(start);
        assertThat(page.setting().monotonicOffset()).isEqualTo(-700);
        assertThat(page.options()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0, no setting", "128, unknown kind of clock", "132, unknown pause mode", "64, ahead of the node's"})
    void pageThatTheSentryHasSpoiledIsNotBelieved(int offset, String cause) throws IOException {
        page.arm(new ClockOptions(new WallClock.Node(), PauseMode.FREEZE), new ClockSetting(0, 0, null));
        try (FileChannel sentry = FileChannel.open(memory, StandardOpenOption.WRITE)) {
            sentry.write(ByteBuffer.wrap(new byte[] {77}), ADDRESS + offset);
        }

        assertThatThrownBy(() -> {
                    page.setting();
                    page.options();
                })
                .hasMessageContaining(cause);
    }
}
