package dev.sandglass.node.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @TempDir
    Path root;

    @Test
    void linksAreResolvedInsideTheNodesRoot() throws IOException {
        Files.createDirectories(root.resolve("var"));
        Files.createSymbolicLink(root.resolve("var/run"), Path.of("/run"));
        Files.createSymbolicLink(root.resolve("var/up"), Path.of("../../../etc"));
        Files.createSymbolicLink(root.resolve("loop"), Path.of("/loop"));
        Host host = new Host(root, List.of());

        assertThat(host.file(Path.of("/var/run/netns/a"))).isEqualTo(root.resolve("run/netns/a"));
        assertThat(host.file(Path.of("/var/up/passwd"))).isEqualTo(root.resolve("etc/passwd"));
        assertThatThrownBy(() -> host.file(Path.of("/loop"))).hasMessageContaining("too many levels");
    }

    @Test
    void failureOfAProgramCarriesWhatItPrinted() {
        Host host = new Host(root, List.of());

        assertThatThrownBy(() -> host.run(TIMEOUT, List.of("sh", "-c", "printf 'no %s' luck >&2; exit 3")))
                .hasMessageContaining("exited with 3: no luck");
        assertThatThrownBy(() -> host.run(Duration.ZERO, List.of("sleep", "600")))
                .hasMessageContaining("did not end");
    }

    @Test
    void processIsFoundAmongDescendantsUntilItEnds() throws Exception {
        Process child = new ProcessBuilder("sleep", "600").start();
        HostProcess found = HostProcess.find(child.pid()).orElseThrow();

        assertThat(HostProcess.find(ProcessHandle.current().pid()).orElseThrow().descendants())
                .contains(found);
        assertThat(new HostProcess(found.pid(), found.startTicks() + 1).alive())
                .as("an earlier holder of the number")
                .isFalse();
        child.destroyForcibly().waitFor();
        assertThat(found.alive()).isFalse();
    }
}
