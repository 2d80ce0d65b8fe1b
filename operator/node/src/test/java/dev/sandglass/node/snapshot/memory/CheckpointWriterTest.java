package dev.sandglass.node.snapshot.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class CheckpointWriterTest {
    /** Writes three times, and waits after each until its file has been emptied. */
    private static final String CHECKPOINT =
            "for round in 1 2 3; do echo data >> \"$0\"; while [ -s \"$0\" ]; do sleep 0.01; done; done";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"0, false", "1, true", "3, false"})
    void helperIsStartedAgainOnlyWhileItMayStillSucceed(int exitCode, boolean again) throws IOException {
        Host host = new Host(Path.of("/"), List.of());
        NativePrograms programs = NativePrograms.installIn(folder.resolve("programs"));
        Files.writeString(programs.host(), "#!/bin/sh\necho $1 >> \"$0.calls\"\nexit " + exitCode + "\n");
        Path pages = Files.createDirectory(folder.resolve("checkpoint")).resolve("pages");

        try (Host.Running checkpoint = host.start(List.of("sh", "-c", CHECKPOINT, pages.toString()))) {
            new CheckpointWriter(host, programs)
                    .callOff(checkpoint, pages.getParent(), Deadline.after(Duration.ofHours(1)));
        }

        List<String> calls = Files.readAllLines(Path.of(programs.host() + ".calls"));
        assertThat(calls).containsOnly("spoil");
        assertThat(calls.size() > 1).isEqualTo(again);
        assertThat(pages).isEmptyFile();
    }
}
