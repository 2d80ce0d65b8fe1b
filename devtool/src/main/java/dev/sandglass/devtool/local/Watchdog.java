package dev.sandglass.devtool.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Jvm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Destroys a cluster whose owner dies without doing so, even of SIGKILL. It waits on a pipe that only the owner holds,
 * in a session of its own, where Ctrl-C does not reach it.
 */
final class Watchdog {
    private final Process process;

    Watchdog(StateFolder state) {
        process = Command.of("setsid", "sh", "-c", "read -r _ || exec \"$@\"", "watchdog")
                .withAll(Jvm.launch(Watchdog.class))
                .with(state.folder())
                .start(state.logs().resolve("watchdog.log"));
    }

    void dismiss() throws IOException {
        if (process.isAlive()) {
            try (OutputStream pipe = process.getOutputStream()) {
                pipe.write("dismissed\n".getBytes(UTF_8));
            }
            process.onExit().join();
        }
    }

    public static void main(String[] arguments) throws IOException {
        StateFolder.at(Path.of(arguments[0])).destroy();
    }
}
