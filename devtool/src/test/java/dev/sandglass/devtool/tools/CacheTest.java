package dev.sandglass.devtool.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Poll;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
    @TempDir
    Path root;

    /** Another clone, which stays in the middle of filling the entry until its input ends. */
    static final class OtherProcess {
        private OtherProcess() {}

        public static void main(String[] arguments) throws IOException {
            new Cache(Path.of(arguments[0])).entry("tool", folder -> {
                Files.createFile(folder.resolve("theirs"));
                System.in.readAllBytes();
            });
        }
    }

    @Test
    void aFailedFillingLeavesNoEntry() throws IOException {
        assertThatThrownBy(() -> new Cache(root).entry("tool", folder -> {
                    Files.createFile(folder.resolve("half"));
                    throw new IOException("the network is down");
                }))
                .hasMessage("the network is down");

        assertThat(fill().toFile().list()).containsExactly("ours");
    }

    @Test
    void aSecondProcessWaitsForTheFirstAndTakesItsEntry() throws Exception {
        Process other = startOtherProcess();
        var ours = new FutureTask<>(this::fill);
        var thread = new Thread(ours);
        thread.start();
        Poll.until(
                "the wait for the lock",
                () -> ours.isDone()
                        || Files.readString(Path.of("/proc/locks"))
                                .matches("(?s).*-> POSIX +ADVISORY +WRITE +"
                                        + ProcessHandle.current().pid() + " .*"));

        other.getOutputStream().close();

        assertThat(ours.get().toFile().list()).containsExactly("theirs");
    }

    @Test
    void aKilledProcessLeavesNeitherItsLockNorItsFiles() throws IOException {
        startOtherProcess().toHandle().destroyForcibly();

        assertThat(fill().toFile().list()).containsExactly("ours");
    }

    private Process startOtherProcess() throws IOException {
        Process other =
                Command.of().withAll(Jvm.launch(OtherProcess.class)).with(root).start();
        Poll.until("the other process", () -> Files.exists(root.resolve("tool.partial/theirs")));
        return other;
    }

    private Path fill() throws IOException {
        return new Cache(root).entry("tool", folder -> Files.createFile(folder.resolve("ours")));
    }
}
