package dev.sandglass.e2e.soak;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** Once the crashes have stopped: everything settles, each guest has its status's clock, and each snapshot and save restores. */
final class Audit {
    static final String CLOCKS = "clocks";
    static final String RESTORES = "restores";

    private static final Set<String> AS_ASKED =
            Set.of("Running", "Paused", "Stopped", "Captured", "Filled", "Synchronized");

    /** What the workload brings about when it deletes or stops a source, or a crash when it ends a container's start. */
    private static final Set<String> FAILURES =
            Set.of("SourceEnded", "CaptureFailed", "SaveFailed", "SnapshotFailed", "PodFailed", "PodLost");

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
            if (FAILURES.contains(reasonOf(resource))) {
                System.out.println(name + ": " + SandboxHandle.condition(resource.get("status"), "Ready", "message"));
            } else if (reasonOf(resource).equals("Synchronized")) {
                checkFollowers(new SharedClock(namespace, name));
            } else if (reasonOf(resource).equals("Paused")) {
                checkFrozenClock(name, resource.get("status"));
            } else if (reasonOf(resource).equals("Stopped")) {
                checkSave(name, resource.get("status"));
            } else if (resource.at("/status/phase").asText().equals("Running")) {
                checkGuest(name);
            } else if (reasonOf(resource).equals("Captured")
                    && restored.add(resource.at("/metadata/uid").asText())) {
                checkRestore(name);
            }
        }
    }

    /** Makes the next run restore every snapshot again, and from the bucket. */
    void forgetRestores(TestCluster cluster) {
        settled(); // A restore that is under way reads its node's copy.
        restored.clear();
        cluster.nodes()
                .forEach(node -> cluster.onNode(node, "sh", "-c", "rm -rf /var/lib/sandglass/snapshots/copies/*")
                        .output());
    }

    /** A status may be from before the last crash, so it must stand for a while. */
    private List<JsonNode> settled() {
        AtomicReference<List<JsonNode>> last = new AtomicReference<>();
        eventually("everything to settle").during(Duration.ofSeconds(3)).untilAsserted(() -> {
            List<JsonNode> all =
                    namespace.get("sandglass").get("items").valueStream().toList();
            List<JsonNode> before = last.getAndSet(all);
            assertThat(all.stream()
                            .filter(resource -> !isSettled(resource, all))
                            .map(resource -> resource.at("/metadata/name") + " " + resource.at("/status/conditions")))
                    .isEmpty();
            assertThat(all.equals(before)).as("that nothing changes").isTrue();
        });
        return last.get();
    }

    private static boolean isSettled(JsonNode resource, List<JsonNode> all) {
        String reason = reasonOf(resource);
        boolean isFinal = switch (reason) {
            case "WaitingForSnapshot" -> !hasCome(resource.at("/spec/from/snapshot"), "SandboxSnapshot", all);
            case "WaitingForSandbox" -> !hasCome(resource.at("/spec/sandbox"), "Sandbox", all);
            default -> AS_ASKED.contains(reason) || FAILURES.contains(reason);
        };
        // After a crash of the API server, the garbage collector can take minutes to delete the save of a deleted
        // Sandbox.
        boolean hasItsOwners = resource.at("/metadata/ownerReferences")
                .valueStream()
                .allMatch(owner ->
                        all.stream().anyMatch(other -> other.at("/metadata/uid").equals(owner.get("uid"))));
        return isFinal
                && hasItsOwners
                && resource.at("/status/observedGeneration").equals(resource.at("/metadata/generation"))
                && resource.at("/metadata/deletionTimestamp").isMissingNode();
    }

    private static boolean hasCome(JsonNode name, String kind, List<JsonNode> all) {
        return all.stream()
                .anyMatch(other -> other.get("kind").asText().equals(kind)
                        && other.at("/metadata/name").equals(name)
                        && AS_ASKED.contains(reasonOf(other)));
    }

    private static String reasonOf(JsonNode resource) {
        return SandboxHandle.condition(resource.path("status"), "Ready", "reason");
    }

    private void checkFollowers(SharedClock clock) throws IOException {
        List<String> pods = namespace.client().pods().withLabel("app", Workload.SHARED).list().getItems().stream()
                .map(pod -> pod.getMetadata().getName())
                .toList();
        pods.forEach(namespace::awaitPod);
        Steering asked = clock.get().readSpec().check(Instant.now()).effectiveSteering();
        SharedClockStatus status = clock.awaitFollowers(pods.size());

        assertThat(Durations.ofSeconds(status.advancedSeconds())).isEqualTo(asked.advance());
        assertThat(SharedClock.lineOf(status).rate()).isEqualTo(asked.rate());
        assertThat(pods).isNotEmpty();
        clock.assertFollowedBy(pods);
        tally.merge("followers", pods.size(), Integer::sum);
    }

    private void checkFrozenClock(String name, JsonNode status) throws IOException {
        SteeredClock clock = new SteeredClock(namespace, name);
        Duration advancedBefore = clock.advanced();
        Instant asked = Instant.now();
        Guests.resume(namespace, name);
        if (status.path("clock").has("frozenAt")) {
            // Steps that have waited are taken by now.
            Instant stood = Instant.parse(status.at("/clock/frozenAt").asText())
                    .plus(clock.advanced().minus(advancedBefore));
            Timeline sinceAsked = new Timeline(asked, stood, clock.line().rate());
            try (ClockReader guest =
                    new ClockReader(namespace, status.get("podName").asText())) {
                assertThat(guest.now())
                        .as(name)
                        .isBetween(stood, sinceAsked.dateAt(Instant.now().plusMillis(100)));
            }
        }
        checkGuest(name);
    }

    /** A sandbox whose pod a crash took before the save has none. */
    private void checkSave(String name, JsonNode status) throws IOException {
        if (status.path("resumesSave").asBoolean()) {
            Guests.resume(namespace, name);
            assertThat(namespace.get("sbx/" + name).at("/status/restored/snapshot"))
                    .as(name)
                    .isEqualTo(status.get("savedSnapshot"));
            checkGuest(name);
            tally.merge("saves", 1, Integer::sum);
        }
    }

    /** No edit of the clock is dropped: it is in force, or the status says that it waits. */
    private void checkEdit(String name) {
        Sandbox sandbox =
                namespace.client().resources(Sandbox.class).withName(name).require();
        SandboxSpec spec = sandbox.readSpec();
        SandboxStatus status = sandbox.readStatus();
        ClockRequest asked =
                spec.clock() == null ? ClockRequest.NONE : spec.clock().check(Instant.now());
        ClockOptions inForce = ClockAnnotations.read(
                        namespace
                                .client()
                                .pods()
                                .withName(status.podName())
                                .require()
                                .getMetadata()
                                .getAnnotations(),
                        Instant.now())
                .options();
        String story = "%s, with %s and %s".formatted(name, spec.clock(), status);

        // Steering brings the default options along.
        assertThat(AppliedClock.matches(
                        status.clock(), inForce == null && status.clock() != null ? ClockOptions.DEFAULTS : inForce))
                .as("whether the status has the pod's options in %s", story)
                .isTrue();
        boolean differs =
                !Objects.equals(inForce, asked.options()) && (spec.fromPool() == null || asked.options() != null);
        assertThat(Objects.toString(status.waitingEdit(), "").startsWith("clock "))
                .as("whether a clock waits in %s", story)
                .isEqualTo(differs);
        assertThat(differs && spec.updatePolicy() == UpdatePolicy.IN_PLACE)
                .as("whether a set waits in %s", story)
                .isFalse();
        assertThat(SteeredClock.advanced(status))
                .as("the advance of %s", story)
                .isEqualTo(asked.effectiveSteering().advance());
        assertThat(new SteeredClock(namespace, name).line().rate())
                .as("the rate of %s", story)
                .isEqualTo(asked.effectiveSteering().rate());
    }

    private void checkGuest(String name) throws IOException {
        checkEdit(name);
        SteeredClock clock = new SteeredClock(namespace, name);
        String pod = clock.status().podName();
        System.out.println("Checking " + name + " in the pod " + pod);
        clock.assertRunsAsReported();
        Ticker.nextOn(new SandboxHandle(namespace, pod), "main", clock.line());
        checkFiles(pod);
        tally.merge(CLOCKS, 1, Integer::sum);
    }

    private void checkFiles(String pod) {
        JsonNode metadata = namespace.get("pod/" + pod).get("metadata");
        assertThat(!namespace
                        .exec(pod, "cat", Workload.BIRTHPLACE)
                        .equals(metadata.get("uid").asText()))
                .as("whether %s has files from an earlier pod", pod)
                .isEqualTo(metadata.get("annotations").has(Names.RESTORE_FROM_ANNOTATION));
    }

    private void checkRestore(String snapshot) throws IOException {
        String name = "audit" + tally.merge(RESTORES, 1, Integer::sum);
        SandboxHandle.create(
                        namespace,
                        name,
                        "from: {snapshot: %s}, clock: {offset: -%dd}".formatted(snapshot, restored.size()))
                .await("Running");
        checkGuest(name);
        namespace.kubectl("delete", "sbx", name, "--wait=false").output();
    }
}
