package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.ClockReader;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** Once the crashes have stopped: everything settles, each guest has its status's clock, and each ready snapshot restores. */
final class Audit {
    static final String CLOCKS = "clocks";
    static final String RESTORES = "restores";

    /** What a crash at the wrong moment, or the workload itself, may leave. Lost data and wrong clocks are not among them. */
    private static final Set<String> OUTCOMES = Set.of(
            "Running",
            "Paused",
            "Stopped",
            "Captured",
            "Filled",
            "WaitingForSnapshot",
            "WaitingForSandbox",
            "SourceEnded",
            "CaptureFailed",
            "SaveFailed",
            "SnapshotFailed",
            "PodFailed",
            "PodLost");

    private final TestNamespace namespace;
    private final Map<String, Integer> tally = new TreeMap<>();
    private final Set<String> restored = new HashSet<>();

    Audit(TestNamespace namespace) {
        this.namespace = namespace;
    }

    Map<String, Integer> tally() {
        return tally;
    }

    void run() throws IOException {
        for (JsonNode resource : settled()) {
            tally.merge(reasonOf(resource), 1, Integer::sum);
            String name = resource.at("/metadata/name").asText();
            if (reasonOf(resource).equals("Paused")) {
                checkFrozenClock(name, resource.get("status"));
            } else if (resource.at("/status/phase").asText().equals("Running")) {
                checkClock(name);
            } else if (reasonOf(resource).equals("Captured")
                    && restored.add(resource.at("/metadata/uid").asText())) {
                checkRestore(name);
            }
        }
    }

    /** A status may be from before the last crash, so it must stand for a while. */
    private List<JsonNode> settled() {
        AtomicReference<List<JsonNode>> last = new AtomicReference<>();
        eventually("everything to settle").during(Duration.ofSeconds(3)).untilAsserted(() -> {
            List<JsonNode> all =
                    namespace.get("sandglass").get("items").valueStream().toList();
            List<JsonNode> before = last.getAndSet(all);
            assertThat(all.stream()
                            .filter(resource -> !isSettled(resource))
                            .map(resource -> resource.at("/metadata/name") + " " + resource.at("/status/conditions")))
                    .isEmpty();
            assertThat(all.equals(before)).as("that nothing changes").isTrue();
        });
        return last.get();
    }

    private static boolean isSettled(JsonNode resource) {
        return OUTCOMES.contains(reasonOf(resource))
                && resource.at("/status/observedGeneration").equals(resource.at("/metadata/generation"))
                && resource.at("/metadata/deletionTimestamp").isMissingNode();
    }

    private static String reasonOf(JsonNode resource) {
        return SandboxHandle.condition(resource.path("status"), "Ready", "reason");
    }

    private void checkFrozenClock(String name, JsonNode status) throws IOException {
        Instant asked = Instant.now();
        Guests.resume(namespace, name);
        if (status.path("clock").has("frozenAt")) {
            Instant frozenAt = Instant.parse(status.at("/clock/frozenAt").asText());
            try (ClockReader guest =
                    new ClockReader(namespace, status.get("podName").asText())) {
                assertThat(guest.now())
                        .as(name)
                        .isBetween(
                                frozenAt,
                                frozenAt.plus(Duration.between(asked, Instant.now()))
                                        .plusMillis(100));
            }
        }
        checkClock(name);
    }

    private void checkClock(String name) throws IOException {
        JsonNode status = namespace.get("sandbox/" + name).get("status");
        Duration reported =
                status.has("clock") ? Guests.statusSeconds(namespace, name, "effectiveOffsetSeconds") : Duration.ZERO;
        System.out.println("Checking the clock of " + name);
        try (ClockReader guest =
                new ClockReader(namespace, status.get("podName").asText())) {
            guest.assertOffset(reported, Duration.ofMillis(50));
        }
        tally.merge(CLOCKS, 1, Integer::sum);
    }

    private void checkRestore(String snapshot) throws IOException {
        String name = "audit" + restored.size();
        SandboxHandle.create(
                        namespace,
                        name,
                        "from: {snapshot: %s}, clock: {offset: -%dd}".formatted(snapshot, restored.size()))
                .await("Running");
        checkClock(name);
        namespace.kubectl("delete", "sandbox", name, "--wait=false").output();
        tally.merge(RESTORES, 1, Integer::sum);
    }
}
