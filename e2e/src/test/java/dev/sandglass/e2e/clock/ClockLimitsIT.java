package dev.sandglass.e2e.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.guest.Handshake;
import dev.sandglass.e2e.guest.TimedSleep;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.ClockReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock at the edges of the calendar, under a JVM, and short of CPU. */
@EndToEnd
@Lengthy
class ClockLimitsIT {
    @ParameterizedTest
    @ValueSource(strings = {"1970-01-01T00:00:00Z", "2038-01-19T03:14:05Z", "2116-12-31T23:59:57Z"})
    void timeRunsOnThroughTheEdge(String start, TestNamespace namespace) throws IOException {
        Instant applied = Instant.now();
        Guests.start(namespace, "edge", "clock: {start: \"%s\"}".formatted(start));
        Instant first = Instant.parse(start);

        try (ClockReader guest = new ClockReader(namespace, "edge")) {
            Instant past = eventually("the guest to pass the edge")
                    .until(guest::now, now -> now.isAfter(first.plusSeconds(4)));
            assertThat(past).isBefore(first.plus(Duration.between(applied, Instant.now())));
            guest.assertOffset(Guests.statusSeconds(namespace, "edge", "effectiveOffsetSeconds"), Guests.TOLERANCE);
            JsonNode seen = Guests.probe(namespace, "edge", "look", "/");
            assertThat(Guests.date(seen.get("syscall"))).isBetween(past, guest.now());
            assertThat(Guests.date(seen.at("/files/~1"))).isBetween(past, guest.now());
        }
    }

    @Test
    void jvmAYearAheadSleepsOneIdleSecond(TestNamespace namespace) {
        Guests.applySpec(namespace, "jvm", """
                clock: {offset: +1y},
                podTemplate: {spec: {containers: [{name: main, image: "%s", stdin: true},
                                                  {name: static, image: "%s", stdin: true}]}}
                """.formatted(Images.JVM, Images.PROGRAMS));
        namespace.awaitCondition("sbx/jvm", "Ready");
        Duration year = Duration.ofDays(365);

        Instant before = Instant.now();
        List<String> lines = namespace
                .exec("jvm", "java", "-Xint", "-XX:+UseSerialGC", TimedSleep.class.getName())
                .lines()
                .toList();
        JsonNode look = Guests.json(namespace.execIn("jvm", "static", "probe", "look"));
        Instant after = Instant.now();

        assertThat(List.of(Instant.parse(lines.get(0)), Guests.date(look.get("vdso"))))
                .allSatisfy(date -> assertThat(date).isBetween(before.plus(year), after.plus(year)));
        long sleptMillis = Long.parseLong(lines.get(1));
        assertThat(sleptMillis).isBetween(990L, Duration.between(before, after).toMillis());
        assertThat(Long.parseLong(lines.get(2))).as("CPU time during the sleep").isLessThan(sleptMillis / 2);
    }

    @Test
    @Slow
    void tlsJudgesCertificatesByGuestTime(TestNamespace namespace, @TempDir Path folder) {
        Path keys = folder.resolve("keys");
        newKey(keys, "authority").with("-ext", "bc:c").output();
        newKey(keys, "server").with("-signer", "authority", "-startdate", "-1d").output();
        namespace.kubectl("create", "configmap", "keys", "--from-file=" + keys).output();

        Map<String, String> verdicts = Map.of("0", "trusted", "-400d", "CertificateNotYetValidException");
        verdicts.keySet()
                .forEach(offset -> Guests.applySpec(namespace, "tls" + offset, """
                clock: {offset: %s},
                podTemplate: {spec: {
                  containers: [{name: main, image: "%s", stdin: true, volumeMounts: [{name: keys, mountPath: /keys}]}],
                  volumes: [{name: keys, configMap: {name: keys}}]}}
                """.formatted(offset, Images.JVM)));

        verdicts.forEach((offset, verdict) -> {
            namespace.awaitCondition("sbx/tls" + offset, "Ready");
            assertThat(namespace.exec(
                            "tls" + offset,
                            "java",
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            Handshake.class.getName(),
                            "/keys/keys"))
                    .contains(verdict);
        });
    }

    private static Command newKey(Path store, String name) {
        return Command.of(Jvm.home().resolve("bin/keytool"), "-genkeypair", "-alias", name, "-dname", "CN=" + name)
                .with("-keystore", store, "-storepass", Handshake.PASSWORD, "-keyalg", "EC");
    }

    @Test
    void throttledBusyGuestKeepsTheNodesRate(TestNamespace namespace, TestCluster cluster) throws IOException {
        Guests.start(namespace, "busy", """
                clock: {offset: -30d}, resources: {limits: {cpu: 100m}}, command: [sh, -c, "while :; do :; done"]
                """);
        JsonNode pod = namespace.get("pod/busy");

        try (ClockReader guest = new ClockReader(namespace, "busy")) {
            guest.assertOffset(Duration.ofDays(-30), Duration.ofMillis(400));
            long before = throttledPeriods(cluster, pod);
            eventually("five more seconds of throttling").until(() -> throttledPeriods(cluster, pod) > before + 50);
            guest.assertOffset(Duration.ofDays(-30), Duration.ofMillis(400));
        }
    }

    private static long throttledPeriods(TestCluster cluster, JsonNode pod) {
        String uid = pod.at("/metadata/uid").asText().replace('-', '?'); // The systemd driver writes underscores.
        String counts = cluster.onNode(
                        pod.at("/spec/nodeName").asText(),
                        "sh",
                        "-c",
                        "find /sys/fs/cgroup -path '*pod" + uid
                                + "*' -name cpu.stat 2>/dev/null | xargs sed -n 's/^nr_throttled //p'")
                .output();
        return counts.lines().mapToLong(Long::parseLong).max().orElseThrow();
    }
}
