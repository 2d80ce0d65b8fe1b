package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding a sentry after {@code runsc create} has ended. A sleeping program's stack stands in for the control page. */
class AwaitSentryTest {
    private static final long NO_PROCESS = Integer.MAX_VALUE;

    @TempDir
    Path folder;

    @Test
    void sentryThatOutlivesItsCreateIsFoundByThePidFile() throws IOException {
        Process sentry = new ProcessBuilder("cat").start();
        try {
            sentry.getOutputStream().write('\n');
            sentry.getOutputStream().flush();
            assertThat(sentry.getInputStream().read()).isEqualTo('\n');
            Path process = Path.of("/proc/" + sentry.pid());
            String stack = Files.readAllLines(process.resolve("maps")).stream()
                    .filter(line -> line.endsWith("[stack]"))
                    .findFirst()
                    .orElseThrow();
            long page = Long.parseLong(stack.substring(0, stack.indexOf('-')), 16);
            try (FileChannel memory = FileChannel.open(process.resolve("mem"), StandardOpenOption.WRITE)) {
                memory.write(
                        ByteBuffer.allocate(Long.BYTES)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putLong(0, ControlLayout.WAITING),
                        page + ControlLayout.STATE);
            }
            Path pidFile = Files.writeString(folder.resolve("init.pid"), Long.toString(sentry.pid()));

            try (GuestClock clock = GuestClock.awaitSentry(NO_PROCESS, pidFile, page)) {
                assertThat(clock.sentry().pid()).isEqualTo(sentry.pid());
            }
        } finally {
            sentry.destroy();
        }
    }

    @Test
    void createThatNamedNoSentryHasFailed() {
        assertThatThrownBy(() -> GuestClock.awaitSentry(NO_PROCESS, folder.resolve("init.pid"), 4096))
                .hasMessageContaining("without a sentry");
    }
}
