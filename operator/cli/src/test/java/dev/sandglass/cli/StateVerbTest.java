package dev.sandglass.cli;

import static dev.sandglass.cli.FakeCluster.RESOURCES;
import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.FakeCluster.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the verbs leave in the spec when they are refused, or when nobody waits for their end. */
class StateVerbTest {
    private enum Controller {
        OBEYS,
        REFUSES,
        LOSES_THE_POD,
        IS_AWAY
    }

    private final FakeCluster cluster;
    private final ObjectNode box = (ObjectNode) yaml("""
            apiVersion: sandglass.dev/v1alpha1
            kind: Sandbox
            metadata: {name: box, uid: u, generation: 1}
            spec: {}
            status: {phase: Running}
            """);
    private final List<String> stopsWith = new ArrayList<>();
    private final List<String> usedIds = new ArrayList<>();
    private volatile Controller controller = Controller.OBEYS;

    StateVerbTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
        cluster.answer(RESOURCES + "sandboxes/box", this::serve);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void choiceOfSaveIsForOneStop() {
        assertThat(cluster.run("stop box --save=none").exitCode()).isZero();

        assertThat(cluster.requests())
                .filteredOn(request -> request.method().equals("PATCH"))
                .hasSize(1);
        assertThat(box.path("spec").fieldNames()).toIterable().containsOnly("state", "saveOnce");

        cluster.run("start box");
        cluster.run("stop box");

        assertThat(stopsWith).containsExactly("none", "filesystem");
        assertLeft("{state: Stopped}");
    }

    @Test
    void sameChoiceCountsAgainAfterAStartThatLeftTheFirstInPlace() {
        cluster.run("stop box --save=memory");
        box.withObject("/spec").put("state", "Running");
        reconcile();

        cluster.run("stop box --save=memory");

        assertThat(stopsWith).containsExactly("memory", "memory");
    }

    @ParameterizedTest
    @CsvSource({"start, Running", "stop, Stopped", "pause, Paused", "resume, Running"})
    void nextVerbEndsTheChoiceOfAnAbandonedStop(String verb, String state) {
        box.withObject("/spec").put("saveOnStop", "memory");
        abandon("stop box --save=none");
        assertThat(box.at("/spec/saveOnce/type").asText()).isEqualTo("none");
        assertThat(box.at("/spec/saveOnStop").asText()).isEqualTo("memory");

        assertThat(cluster.run(verb + " box").exitCode()).isZero();

        assertLeft("{state: %s, saveOnStop: memory}".formatted(state));
    }

    @Test
    void plainStopAfterAnAbandonedOneSaves() {
        abandon("stop box --save=none");

        cluster.run("stop box");

        assertThat(stopsWith).containsExactly("filesystem");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            start            | memory | none   | memory |
            resume           | memory | none   | memory |
            pause            | memory | none   | memory |
            stop             | memory | none   | memory | memory
            stop --save=none | memory | none   | memory | none
            stop             | ''     | none   |        | filesystem
            start            | ''     | memory | memory |
            """)
    void nextVerbRestoresTheSaveOnStopThatTheFirstReleaseLeftUnlessItWasEdited(
            String verb, String original, String present, @Nullable String restored, @Nullable String saved) {
        box.withObject("/spec").put("state", "Stopped").put("saveOnStop", present);
        box.withObject("/metadata/annotations")
                .put("client.sandglass.dev/save-once", "none")
                .put("client.sandglass.dev/save-otherwise", original);

        assertThat(cluster.run(verb + " box").exitCode()).isZero();

        assertThat(box.at("/spec/saveOnStop").textValue()).isEqualTo(restored);
        assertThat(box.at("/metadata/annotations")).isEmpty();
        assertThat(stopsWith).isEqualTo(Stream.ofNullable(saved).toList());
    }

    @ParameterizedTest
    @CsvSource({"stop, stop", "pause, pause", "stop --save=memory, stop", "stop, pause", "pause, stop --save=memory"})
    void refusalAfterAnAbandonedRequestLeavesTheSandboxRunning(String first, String second) {
        abandon(first + " box");
        controller = Controller.REFUSES;
        reconcile();

        assertThat(cluster.run(second + " box").stderr()).contains("taken back");

        assertLeft("{state: Running}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop box", "pause box"})
    void oldRefusalDoesNotAnswerANewRequest(String words) {
        abandon(words);
        controller = Controller.REFUSES;
        reconcile();
        controller = Controller.OBEYS;

        assertThat(cluster.run(words).exitCode()).isZero();
    }

    @Test
    void failedSaveLeavesAPausedSandboxPaused() {
        cluster.run("pause box");
        controller = Controller.REFUSES;

        assertThat(cluster.run("stop box --save=memory").stderr()).contains("(SaveFailed)", "taken back");

        assertLeft("{state: Paused}");
    }

    @ParameterizedTest
    @CsvSource({"true, 0, Stopped", "false, 1, ''"})
    void failedSandboxCanBeStoppedOnlyIfItStillHasASaveToResume(boolean resumesSave, int exitCode, String state) {
        box.withObject("/status").put("phase", "Failed").put("resumesSave", resumesSave);

        assertThat(cluster.run("stop box").exitCode()).isEqualTo(exitCode);

        assertThat(box.at("/spec/state").asText()).isEqualTo(state);
    }

    @ParameterizedTest
    @CsvSource({
        "Running, filesystem, stop box, true",
        "Paused, none, stop box --save=memory, true",
        "Running, none, stop box, false",
        "Running, memory, stop box --save=none, false",
        "Pending, filesystem, stop box, false",
        "Stopped, filesystem, stop box, false"
    })
    void stopFailsIfItsSaveIsLost(String phase, String saveOnStop, String words, boolean fails) {
        box.withObject("/status").put("phase", phase);
        box.withObject("/spec").put("saveOnStop", saveOnStop);
        controller = Controller.LOSES_THE_POD;

        FakeCluster.Outcome outcome = cluster.run(words);

        assertThat(outcome.stderr().contains("lost before it was saved")).isEqualTo(fails);
        assertThat(outcome.exitCode()).isEqualTo(fails ? 1 : 0);
    }

    private void abandon(String words) {
        controller = Controller.IS_AWAY;
        assertThat(cluster.run(words + " --timeout=1ms").exitCode()).isEqualTo(1);
        controller = Controller.OBEYS;
    }

    private synchronized void assertLeft(String spec) {
        assertThat(box.path("spec")).isEqualTo(yaml(spec));
        assertThat(box.at("/metadata/annotations")).isEmpty();
    }

    private synchronized JsonNode serve(Request request) {
        if (request.method().equals("PATCH")) {
            JsonNode before = box.path("spec").deepCopy();
            FakeCluster.merge(box, yaml(request.body()));
            if (!box.path("spec").equals(before)) {
                box.withObject("/metadata")
                        .put("generation", box.at("/metadata/generation").asInt() + 1);
            }
            if (!box.at("/status/observedGeneration").equals(box.at("/metadata/generation"))) {
                reconcile();
            }
        }
        return box;
    }

    private synchronized void reconcile() {
        if (controller == Controller.IS_AWAY) {
            return;
        }
        String state = box.at("/spec/state").asText();
        boolean refused = controller == Controller.REFUSES && !state.equals("Running");
        JsonNode once = box.at("/spec/saveOnce");
        if (!state.equals("Stopped")) {
            usedIds.add(once.path("id").asText());
        }
        if (!refused
                && state.equals("Stopped")
                && !box.at("/status/phase").asText().equals(state)) {
            boolean overridden =
                    once.isObject() && !usedIds.contains(once.path("id").asText());
            stopsWith.add((overridden ? once.path("type") : box.at("/spec/saveOnStop")).asText("filesystem"));
        }
        String conditions = refused
                ? "{type: Ready, status: 'False', reason: %s}, {type: Stalled, status: 'True'}"
                        .formatted(state.equals("Paused") ? "PauseRefused" : "SaveFailed")
                : "{type: Ready, status: 'True'}";
        box.set(
                "status",
                yaml("{phase: %s, observedGeneration: %s, conditions: [%s]}"
                        .formatted(refused ? "Running" : state, box.at("/metadata/generation"), conditions)));
        boolean saved = state.equals("Stopped") && !refused && controller != Controller.LOSES_THE_POD;
        box.withObject("/status").put("resumesSave", saved);
    }
}
