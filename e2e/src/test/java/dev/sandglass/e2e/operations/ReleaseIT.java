package dev.sandglass.e2e.operations;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.Component;
import dev.sandglass.e2e.harness.Disruptive;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A namespace's resources go through all that happens to a release. The checks share its roll-outs. */
@Disruptive
class ReleaseIT {
    private static final String AS_CONTROLLER =
            "--as=system:serviceaccount:" + Release.NAMESPACE + ":sandglass-controller";
    private static final String RESOURCES = SandboxHandle.manifest(
                    "running", PROGRAMS + ", clock: {offset: -400d, pause: continue}")
            + SandboxHandle.manifest("frozen", PROGRAMS + ", clock: {start: '2001-06-01T00:00:00Z'}, state: Paused")
            + """
            ---
            {apiVersion: sandglass.dev/v1alpha1, kind: SandboxSnapshot, metadata: {name: saved}, spec: {sandbox: running, type: memory}}
            ---
            {apiVersion: sandglass.dev/v1alpha1, kind: SandboxClock, metadata: {name: shared}, spec: {rate: 60}}
            ---
            {apiVersion: sandglass.dev/v1alpha1, kind: SandboxPool, metadata: {name: pool},
             spec: {size: 2, warm: 1, from: {snapshot: saved}, clock: {start: '2033-06-01T00:00:00Z'}}}
            """;

    private final TestCluster cluster;
    private final TestNamespace kept;

    ReleaseIT(TestCluster cluster, TestNamespace kept) {
        this.cluster = cluster;
        this.kept = kept;
    }

    @Test
    void resourcesOutliveAnUpgradeAndAnUninstall() throws IOException {
        try (TestNamespace doomed = cluster.newNamespace("doomed");
                TestNamespace unwatched = cluster.newNamespace("unwatched")) {
            List.of(kept, doomed).forEach(namespace -> namespace.apply(RESOURCES));
            List.of(kept, doomed).forEach(namespace -> namespace.awaitCondition("sandboxpool/pool", "Ready"));
            List.of(kept, doomed).forEach(namespace -> Guests.awaitPhase(namespace, "frozen", Phase.PAUSED));
            SnapshotHandle.capture(doomed, "unused", "sandbox: frozen");
            List<JsonNode> before = states();

            upgradeReplacesEveryPodOfTheRelease(doomed);
            onlyChosenNamespacesAreServed(doomed, unwatched);
            assertThat(states()).isEqualTo(before);

            try {
                cluster.helm("uninstall", Release.NAME, "--namespace", Release.NAMESPACE, "--wait")
                        .output();
                eventually("the release's pods to go").until(() -> releasePods().isEmpty());
                namespaceGoesWithoutTheOperator(doomed);
            } finally {
                cluster.release().install();
            }
            new SandboxHandle(unwatched, "ignored").await("InvalidClock");
            assertThat(states()).isEqualTo(before);
        }
        allIsPickedUp();
        controllerRecoversWithItsPermissions();
        dashboardAndAlertsReadMetricsThatExist();
    }

    private List<JsonNode> states() {
        return Stream.of(
                        "sbx/running", "sbx/frozen", "sandboxsnapshot/saved", "sandboxpool/pool", "sandboxclock/shared")
                .map(resource -> kept.get(resource).get("status"))
                .toList();
    }

    private List<String> releasePods() {
        return Stream.of(cluster.controller(), cluster.agent())
                .flatMap(component -> component.pods().stream())
                .map(pod -> pod.getMetadata().getName())
                .toList();
    }

    private void upgradeReplacesEveryPodOfTheRelease(TestNamespace doomed) throws IOException {
        List<String> old = releasePods();

        cluster.upgrade("logFormat=text", "watchNamespaces={%s,%s}".formatted(kept.name(), doomed.name()));

        cluster.release().awaitReady();
        eventually("the old pods to go").until(() -> Collections.disjoint(releasePods(), old));
        assertThat(cluster.agent().logs()).contains(" INFO  ").doesNotContain("@timestamp");
    }

    private void onlyChosenNamespacesAreServed(TestNamespace doomed, TestNamespace unwatched) {
        SandboxHandle ignored = SandboxHandle.create(unwatched, "ignored", PROGRAMS + ", clock: {offset: -100y}");

        SandboxHandle.create(doomed, "lease", "from: {pool: pool}").await("Running");
        SandboxHandle.create(kept, "served", PROGRAMS + ", clock: {offset: -100y}")
                .await("InvalidClock");

        assertThat(ignored.get().at("/status/observedGeneration").asInt()).isEqualTo(-1);
        assertThat(unwatched
                        .kubectl("auth", "can-i", "list", "pods", AS_CONTROLLER)
                        .run()
                        .stdout())
                .startsWith("no");
        eventually("the counts of both namespaces")
                .untilAsserted(() -> assertThat(metricsOf(cluster.controller()))
                        .contains("sandglass_sandboxes{phase=\"running\",watched=\"%s\"} 1.0".formatted(kept.name()))
                        .contains(
                                "sandglass_sandboxes{phase=\"running\",watched=\"%s\"} 2.0".formatted(doomed.name())));
    }

    /** Only a snapshot that is in use has a finalizer, and docs/operations.md gives the way out. */
    private void namespaceGoesWithoutTheOperator(TestNamespace doomed) {
        cluster.kubectl("delete", "namespace", doomed.name(), "--wait=false").output();

        eventually("all but the pool's snapshot to go")
                .untilAsserted(() -> assertThat(doomed.names("sandglass,pods"))
                        .containsExactly("sandboxsnapshot.sandglass.dev/saved"));
        doomed.kubectl(
                        "patch",
                        "sandboxsnapshot",
                        "saved",
                        "--type=merge",
                        "--patch",
                        "{\"metadata\": {\"finalizers\": null}}")
                .output();
        eventually("the namespace to go")
                .until(() ->
                        cluster.client().namespaces().withName(doomed.name()).get() == null);
    }

    private void allIsPickedUp() throws IOException {
        Guests.assertOffset(kept, "running", Duration.ofDays(-400));
        Instant frozenAt = Instant.parse(
                kept.get("sbx/frozen").at("/status/clock/frozenAt").asText());
        Instant asked = Instant.now();
        Guests.resume(kept, "frozen");
        try (ClockReader guest = new ClockReader(kept, "frozen")) {
            assertThat(guest.now())
                    .isBetween(
                            frozenAt,
                            frozenAt.plus(Duration.between(asked, Instant.now()))
                                    .plusMillis(100));
        }
        String member = SandboxHandle.create(kept, "lease", "from: {pool: pool}")
                .await("Running")
                .get("podName")
                .asText();
        assertThat(kept.exec(member, "date", "+%Y")).isEqualTo("2033");
        SandboxHandle.create(kept, "restored", "from: {snapshot: saved}, state: Stopped")
                .await("Stopped");
        new SandboxHandle(kept, "running").edit(PROGRAMS + ", state: Stopped").await("Stopped");
    }

    /** The SDK by itself gives up after five tries. */
    private void controllerRecoversWithItsPermissions() {
        String binding = "clusterrolebinding/sandglass-controller";
        String subjects =
                cluster.kubectl("get", binding, "--output=jsonpath={.subjects}").output();
        cluster.kubectl("patch", binding, "--type=merge", "--patch", "{\"subjects\": null}")
                .output();
        SandboxHandle sandbox;
        try {
            eventually("the loss of the rights")
                    .until(() -> !kept.kubectl("auth", "can-i", "create", "pods", AS_CONTROLLER)
                            .run()
                            .succeeded());
            sandbox = SandboxHandle.create(kept, "patient", PROGRAMS);
            Pod controller = cluster.controller().pods().get(0);
            eventually("six failures, or a failing probe")
                    .until(() -> !cluster.controller()
                                    .fetch(controller, 8080, "/healthz")
                                    .run()
                                    .succeeded()
                            || Pattern.compile("reconciliations_failure_total\\{.*\"sandbox\".*} ([6-9]|\\d\\d+)\\.")
                                    .matcher(metricsOf(cluster.controller()))
                                    .find());
        } finally {
            cluster.kubectl("patch", binding, "--type=merge", "--patch", "{\"subjects\": " + subjects + "}")
                    .output();
        }
        sandbox.await("Running");
    }

    private void dashboardAndAlertsReadMetricsThatExist() {
        String metrics = metricsOf(cluster.controller()) + metricsOf(cluster.agent());

        assertThat(Monitoring.render(Tools.ofUser()).metrics())
                .hasSizeGreaterThan(10)
                .allSatisfy(name -> assertThat(metrics).containsPattern("(?m)^" + name + "[ {]"));
        assertThat(cluster.controller().logs().lines().map(Guests::json))
                .anySatisfy(line -> assertThat(Stream.of("resource.name", "reason", "log.level")
                                .map(key -> line.path(key).asText()))
                        .containsExactly("patient", "Starting", "INFO"));
    }

    private static String metricsOf(Component component) {
        return component.pods().stream()
                .map(pod -> component.fetch(pod, 8080, "/metrics").output() + "\n")
                .collect(Collectors.joining());
    }
}
