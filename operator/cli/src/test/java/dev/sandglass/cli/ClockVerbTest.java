package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.merge;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.FakeCluster.Outcome;
import dev.sandglass.cli.FakeCluster.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the verbs write, on a sandbox that has skipped an hour and stands at the beginning of 2030. */
class ClockVerbTest {
    private final FakeCluster cluster;
    private final ObjectNode box = (ObjectNode) yaml("""
            apiVersion: sandglass.dev/v1alpha1
            kind: Sandbox
            metadata: {name: box, uid: u, generation: 1, resourceVersion: "1"}
            spec: {}
            status:
              phase: Running
              observedGeneration: 1
              conditions: [{type: Ready, status: 'True'}]
              clock: {rate: 0, advancedSeconds: 3600, at: '2026-01-01T00:00:00Z', date: '2030-01-01T00:00:00Z'}
            """);
    /** Each happens just before one patch arrives. */
    private final Deque<Consumer<JsonNode>> races = new ArrayDeque<>();

    ClockVerbTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        cluster.answer(RESOURCES + "sandboxes/box", this::serve);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate box 0.5                        | advance: 1h           | advance: 1h, rate: 0.5
            advance box 1d                      | advance: 3600         | advance: 1d1h
            advance box 1d --step 1m            | advance: 1h           | advance: 1d1h, step: 1m
            advance box 0 --step 1m --step-timeout 5s | advance: 1h     | advance: 1h, step: 1m, stepTimeout: 5s
            advance box 1d                      | advance: 1h, step: 1m | advance: 1d1h
            advance box 1d                      | advance: 2h, step: 1m | advance: 1d2h, step: 1m
            advance box --to 2030-01-02T00:00Z  | advance: 1h           | advance: 1d1h
            advance box --to 2030-01-02T00:00Z  | advance: 3h, step: 1m | advance: 1d1h, step: 1m
            advance box --to 2030-01-01T01:00Z  | advance: 3h, step: 1m | advance: 3h, step: 1m
            advance box --to 2030-01-02         | advance: 1h, timeZone: CET | advance: 1d, timeZone: CET
            """)
    void changeAddsToWhatTheSpecHas(String words, String before, String after) {
        write("{clock: {%s}}".formatted(before));

        succeed(words);

        assertSpec("{clock: {%s}}".formatted(after));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2031-01-01T01:00+01 | {clock: {offset: 1d, advance: 1h, step: 1m, rate: 2}} \
                                | {clock: {start: '2031-01-01T00:00:00Z', rate: 2}, updatePolicy: InPlace}
            -1h                 | {clock: {start: '2031-01-01T00:00:00Z'}} | {clock: {offset: -1h}, updatePolicy: InPlace}
            31536000            | {from: {pool: p}}                        | {from: {pool: p}, clock: {offset: 365d}}
            """)
    void setReplacesTheBeginningWithANewResetEachTime(String value, String before, String after) {
        write(before);

        succeed("set box " + value);
        String first = box.at("/spec/clock/reset").asText();
        succeed("set box " + value);

        assertThat(box.withObject("/spec/clock").remove("reset").asText()).isNotEqualTo(first);
        assertSpec(after);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set box 1d                         | Running   | {updatePolicy: Recreate}       | would restart it
            set box 1d                         | Stopped   | {clock: {onRestore: Continue}} | start it first
            advance box 1d --step 1m           | Paused    | {state: Paused}                | resume it
            advance box 1d                     | Paused    | {state: Paused, clock: {advance: 2h, step: 1m}} | resume it
            advance box --to 2029-01-01T00:00Z | Running   | {}                             | is already 2030-01-01
            advance box --to 2031-01-01T00:00Z | Stopped   | {}                             | start it
            advance box 100y                   | Running   | {clock: {advance: 100y}}       | more than 146 years
            rate box 2                         | Completed | {}                             | has completed
            """)
    void impossibleChangeWritesNothing(String words, String phase, String spec, String message) {
        write(spec);
        box.withObject("/status").put("phase", phase).put("resumesSave", phase.equals("Stopped"));

        Outcome outcome = cluster.run("clock " + words);

        assertThat(outcome.stderr()).contains(message);
        assertThat(outcome.exitCode()).isEqualTo(1);
        assertSpec(spec);
    }

    @Test
    void advanceOfAnotherClientCountsToo() {
        races.add(patch -> write("{clock: {advance: 2d}}"));

        succeed("advance box 1d");

        assertSpec("{clock: {advance: 3d}}");
    }

    @Test
    void advanceThatArrivesTwiceCountsOnce() {
        races.add(this::apply);

        succeed("advance box 1d");

        assertSpec("{clock: {advance: 1d}}");
    }

    @ParameterizedTest
    @CsvSource({"set box 1d, RestartNeeded", "rate box 60, RestartNeeded", "advance box 1d --step 1m, InvalidClock"})
    void refusedChangeIsTakenBack(String words, String reason) {
        String spec = "{clock: {start: '2030-01-01T00:00:00Z', advance: 1h}}";
        write(spec);
        races.add(patch -> report(reason, true));

        assertThat(cluster.run("clock " + words).stderr()).contains(reason, "taken back");

        assertSpec(spec);
    }

    @Test
    void takingBackKeepsTheAdvanceOfAnotherClient() {
        races.add(patch -> report("InvalidClock", true));
        races.add(patch -> write("{clock: {advance: 12d}}"));

        assertThat(cluster.run("clock advance box 10d").stderr()).contains("taken back");

        assertSpec("{clock: {advance: 2d}}");
    }

    @ParameterizedTest
    @CsvSource({"advance box 1d, PodNotReady", "set box 1d, PodNotReady", "rate box 2, Advancing"})
    void changeThatTheGuestHasDoesNotWaitForReadiness(String words, String reason) {
        report(reason, false);

        succeed(words + " --timeout 1s");
    }

    private void succeed(String words) {
        Outcome outcome = cluster.run("clock " + words);
        assertThat(outcome.exitCode()).as(outcome.stderr()).isZero();
    }

    private synchronized void assertSpec(String spec) {
        assertThat(box.path("spec")).isEqualTo(yaml(spec));
    }

    private synchronized void report(String reason, boolean stalled) {
        String conditions = "{conditions: [{type: Ready, status: 'False', reason: %s}, {type: Stalled, status: '%s'}]}";
        merge(box.withObject("/status"), yaml(conditions.formatted(reason, stalled ? "True" : "False")));
    }

    private void write(String spec) {
        apply(yaml("{spec: %s}".formatted(spec)));
    }

    private synchronized void apply(JsonNode patch) {
        merge(box, patch);
        int generation = box.at("/metadata/generation").asInt() + 1;
        box.withObject("/metadata").put("generation", generation).put("resourceVersion", "" + generation);
        box.withObject("/status").put("observedGeneration", generation);
    }

    private synchronized JsonNode serve(Request request) {
        if (request.method().equals("PATCH")) {
            JsonNode patch = yaml(request.body());
            if (!races.isEmpty()) {
                races.remove().accept(patch);
            }
            if (!patch.at("/metadata/resourceVersion").equals(box.at("/metadata/resourceVersion"))) {
                return yaml("{apiVersion: v1, kind: Status, status: Failure, code: 409, reason: Conflict}");
            }
            apply(patch);
        }
        return box;
    }
}
