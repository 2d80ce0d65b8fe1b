package dev.sandglass.e2e.node;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The node acts on a pod's RuntimeClass and annotations alone, and runs its containers as runc would. */
@EndToEnd
@Lengthy
@AlsoOnOldStack
class PlainPodIT {
    private static final String IDLE = "containers: [{name: main, " + Guests.PROGRAMS + ", stdin: true}]";

    private static String pod(String name, String annotations, String spec) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, annotations: {%s}}
                spec: {runtimeClassName: gvisor-sandglass, terminationGracePeriodSeconds: 1, %s}
                """.formatted(name, annotations, spec.replace('\n', ' '));
    }

    @Test
    void podWithAnAnnotationInAnyFormGetsItsClockAndPassesNoFlag(TestCluster cluster, TestNamespace namespace)
            throws IOException {
        namespace.apply(pod("plain", "sandglass.dev/clock-offset: \"-30 days\", dev.gvisor.flag.network: host", IDLE));
        namespace.awaitPod("plain");

        Guests.assertOffset(namespace, "plain", Duration.ofDays(-30));
        assertThat(namespace.exec("plain", "dmesg")).contains("gVisor");
        assertThat(Sentry.of(cluster, namespace, "plain").annotations())
                .contains("sandglass.dev/clock-offset")
                .doesNotContain("dev.gvisor.flag.network");
    }

    @Test
    void podThatItsLivenessProbeWouldKillIsNotPaused(TestNamespace namespace) {
        namespace.apply(pod("probed", "sandglass.dev/state: paused", """
                containers: [{name: web, image: "busybox:stable", command: [httpd, -f, -p, "8080"],
                  livenessProbe: {tcpSocket: {port: 8080}, failureThreshold: 600}}]
                """));

        NodeReport report = eventually("the node's answer")
                .until(
                        () -> NodeReport.fromAnnotations(
                                namespace.awaitPod("probed").getMetadata().getAnnotations()),
                        found -> found.filter(it -> it.paused()
                                        || Objects.toString(it.problem()).contains("Probe"))
                                .isPresent())
                .orElseThrow();

        assertThat(report.paused()).isFalse();
        assertThat(report.problem()).contains("livenessProbe of container web");
        assertThat(namespace.exec("probed", "echo", "awake")).isEqualTo("awake");
    }

    @Test
    void jobAndItsInitContainerRunAtTheStartDate(TestNamespace namespace) {
        namespace.apply("""
                apiVersion: batch/v1
                kind: Job
                metadata: {name: dated}
                spec:
                  template:
                    metadata: {annotations: {sandglass.dev/clock-start: "1999-06-15 12:00+05:30"}}
                    spec:
                      runtimeClassName: gvisor-sandglass
                      restartPolicy: Never
                      initContainers: [{name: first, image: "busybox:stable", command: [date, -u, "+%F %H"]}]
                      containers: [{name: main, image: "busybox:stable", command: [date, -u, "+%F %H"]}]
                """);
        namespace.awaitCondition("job/dated", "Complete");

        assertThat(namespace
                        .kubectl("logs", "job/dated", "--all-containers")
                        .output()
                        .lines())
                .containsExactly("1999-06-15 06", "1999-06-15 06");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sandglass.dev/clock-ofset: -1d         |                    | "sandglass.dev/clock-ofset" is unknown
            sandglass.dev/clock-start: 2025-03-01T09:00 |               | has no time zone
            sandglass.dev/clock-offset: -100y      |                    | before 1970
            sandglass.dev/clock-offset: -1d        | hostNetwork: true, | cannot share the node's namespaces
            """)
    void refusedPodNeverRunsAndItsEventSaysWhy(String annotation, String field, String cause, TestNamespace namespace) {
        namespace.apply(pod("refused", annotation, Objects.toString(field, "") + IDLE));

        namespace.awaitEventSaying("refused", "sandglass: ", cause);
        assertThat(namespace.get("pod/refused").at("/status/phase").asText()).isEqualTo("Pending");
    }

    @Test
    void containersKeepTheirExitCodesStreamsAndTerminals(TestNamespace namespace) {
        namespace.apply(pod("mixed", "", """
                restartPolicy: Never, containers: [
                  {name: main, image: "busybox:stable", stdin: true},
                  {name: seven, image: "busybox:stable", command: [sh, -c, "echo out; echo err >&2; exit 7"]},
                  {name: missing, image: "busybox:stable", command: [no-such-program]},
                  {name: terminal, image: "busybox:stable", stdin: true, tty: true, command: [sh, -c, "test -t 0 && exit 9"]}]
                """));

        eventually("three containers to end").untilAsserted(() -> {
            Map<String, Integer> codes = new HashMap<>();
            namespace
                    .get("pod/mixed")
                    .at("/status/containerStatuses")
                    .forEach(status -> codes.put(
                            status.get("name").asText(),
                            status.at("/state/terminated/exitCode").asInt(-1)));
            assertThat(codes).isEqualTo(Map.of("main", -1, "seven", 7, "missing", 128, "terminal", 9));
        });
        assertThat(namespace.get("pod/mixed").toString()).contains("error finding executable");
        assertThat(namespace
                        .kubectl("logs", "mixed", "--container=seven")
                        .output()
                        .lines())
                .containsExactlyInAnyOrder("out", "err");
        assertThat(namespace
                        .kubectl("exec", "--stdin", "mixed", "--", "sh", "-c", "cat; exit 3")
                        .input("piped")
                        .run())
                .satisfies(result -> assertThat(result.stdout()).isEqualTo("piped"))
                .satisfies(result -> assertThat(result.exitCode()).isEqualTo(3));
    }

    @Test
    void deletedPodGetsItsSignalAndLeavesNothingOnTheNode(TestNamespace namespace, TestCluster cluster) {
        namespace.apply(pod("leaver", "", """
                containers: [{name: main, image: "busybox:stable",
                  command: [sh, -c, "trap exit TERM; touch /ready; while :; do sleep 0.1; done"],
                  readinessProbe: {exec: {command: [test, -e, /ready]}, periodSeconds: 1, timeoutSeconds: 30}}]
                """));
        Sentry sentry = Sentry.of(cluster, namespace, "leaver");
        String id = sentry.sandboxId();
        // The brackets keep the search from finding itself.
        String pattern = "[" + id.charAt(0) + "]" + id.substring(1);
        Command traces = cluster.onNode(
                sentry.node(),
                "sh",
                "-c",
                "grep -l '%1$s' /proc/[0-9]*/cmdline /proc/1/mounts 2>/dev/null; find /run/sandglass /run/containerd -name '*%1$s*' 2>/dev/null; true"
                        .formatted(pattern));
        assertThat(traces.output()).contains("cmdline", "/run/sandglass");

        // Only the trap can end it within the test's patience.
        namespace
                .kubectl("delete", "pod", "leaver", "--grace-period=3600", "--wait=false")
                .output();

        eventually("the node to be clean")
                .untilAsserted(() -> assertThat(traces.output()).isEmpty());
    }
}
