package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.FakeCluster.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockNotesTest {
    private static final String RESTORED = "phase: Running, podUid: new, restored: {snapshot: base,"
            + " guestTimeAtCapture: '2025-03-01T00:01:53.250Z', jumpSeconds: -113}";
    private static final String JUMP =
            "from the snapshot base, captured at the guest's 2025-03-01T00:01:53Z;" + " its date jumped back by 1m53s";

    private final FakeCluster cluster;

    ClockNotesTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource({
        "create --snapshot base, true",
        "create --pool shells -o name, true",
        "run --snapshot base -- date, true",
        "start box, true",
        "start box -o json, true",
        "start running, false",
        "resume running, false"
    })
    void verbThatRestoresTellsOfTheJumpBesideItsOutput(String words, boolean told) {
        cluster.answer(RESOURCES + "sandboxsnapshots/base", "{}");
        cluster.answer(RESOURCES + "sandboxpools/shells", "{}");
        cluster.answer(RESOURCES + "sandboxes", ready(RESTORED));
        cluster.answer(RESOURCES + "sandboxes/running", ready(RESTORED).replace("box", "running"));
        cluster.answer(
                RESOURCES + "sandboxes/box",
                request -> yaml(ready(request.method().equals("GET") ? "phase: Stopped, podUid: old" : RESTORED)));

        Outcome outcome = cluster.run(words);

        assertThat(outcome.stderr().contains("sandbox box was restored " + JUMP))
                .as(outcome.stderr())
                .isEqualTo(told);
        assertThat(outcome.stderr().isEmpty()).as(outcome.stderr()).isEqualTo(!told);
        assertThat(outcome.stdout()).doesNotContain("jumped");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            filesystem | freeze   | frozenSeconds: 1 | frozenSeconds: 4.5 | , and its clock now lags by 4.5s
            filesystem | freeze   | frozenSeconds: 1 | frozenSeconds: 1   | , so its clock has fallen behind
            filesystem | continue | frozenSeconds: 1 | frozenSeconds: 1   |
            memory     | freeze   | frozenSeconds: 1 | frozenSeconds: 1   |
            filesystem | freeze   | frozenAt: '2025-03-01T00:00:00Z' | frozenAt: '2025-03-01T00:00:00Z' |
            """)
    void captureThatFrozeItsSourceSaysSo(String type, String pause, String before, String after, String effect) {
        cluster.answer(RESOURCES + "sandboxes/box", request -> {
            boolean captured =
                    cluster.requests().stream().anyMatch(seen -> seen.method().equals("POST"));
            return yaml(ready("phase: Running, clock: {%s}".formatted(captured ? after : before)));
        });
        cluster.answer(
                RESOURCES + "sandboxsnapshots",
                ready("guestTime: '2025-03-01T00:00:00Z', clock: {pause: %s}".formatted(pause)));

        Outcome outcome = cluster.run("snapshot box --timeout 1s --type " + type);

        assertThat(outcome.stdout()).startsWith("snapshot box is ready").hasLineCount(1);
        assertThat(outcome.stderr())
                .isEqualTo(
                        effect == null
                                ? ""
                                : "sandglass: sandbox box was frozen for the capture" + effect
                                        + "; --clock-pause continue avoids that\n");
    }

    private static String ready(String status) {
        return """
                metadata: {name: box, uid: u, generation: 1}
                status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True'}], %s}
                """.formatted(status);
    }
}
