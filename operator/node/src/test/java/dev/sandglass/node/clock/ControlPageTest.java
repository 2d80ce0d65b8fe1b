package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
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
        page.arm(options, Duration.ofNanos(-7));

        assertThat(page.options()).contains(options);
        assertThat(page.setting()).isEqualTo(new ClockSetting(Duration.ofNanos(-7), Duration.ZERO, null));
    }

    @Test
    void sandboxWithoutOptionsHasNone() throws IOException {
        page.arm(null, Duration.ZERO);

        assertThat(page.options()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0, no setting", "128, unknown kind of clock", "132, unknown pause mode", "24, ahead of the node's"})
    void pageThatTheSentryHasSpoiledIsNotBelieved(int offset, String cause) throws IOException {
        page.arm(new ClockOptions(new WallClock.Node(), PauseMode.FREEZE), Duration.ZERO);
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
