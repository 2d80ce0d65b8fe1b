package dev.sandglass.client;

import static dev.sandglass.cli.FakeCluster.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.sandbox.ClaimTemplate;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.spec.Network;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxRequestTest {
    private final SandboxRequest image = SandboxRequest.fromImage("a");

    @Test
    void clockKeepsEveryNanosecond() {
        SandboxRequest offset = image.clockPause(PauseMode.CONTINUE)
                .clockOffset(Duration.ofDays(-400).plusNanos(1));
        SandboxRequest start = image.clockStart(Instant.parse("2038-01-19T03:14:07.000000001Z"));

        assertThat(Durations.parse(
                        "offset", offset.toDraft().spec().at("/clock/offset").asText()))
                .isEqualTo(Duration.ofDays(-400).plusNanos(1));
        assertThat(offset.toDraft().spec().at("/clock/pause").asText()).isEqualTo("continue");
        assertThat(start.toDraft().spec().at("/clock/start").asText()).isEqualTo("2038-01-19T03:14:07.000000001Z");
        assertThat(image.toDraft().spec().has("clock")).isFalse();
    }

    @Test
    void impossibleClockIsRefusedWhereItIsSet() {
        List<Runnable> mistakes = List.of(
                () -> image.clockOffset(Duration.ofDays(365 * 150)),
                () -> image.clockOffset(Duration.ofSeconds(Long.MIN_VALUE)),
                () -> image.clockStart(Instant.EPOCH.minusSeconds(1)),
                () -> image.clockStart(Instant.MAX),
                () -> image.clockRate(Double.NaN),
                () -> image.clockTimeZone(ZoneOffset.ofHours(2)),
                () -> image.clockStart(Instant.EPOCH).clockOffset(Duration.ZERO));

        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatThrownBy(mistake::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageStartingWith("clock "));
    }

    @Test
    void optionsThatActAtAStartAreNotForALease() {
        assertThat(image.clockRate(60)
                        .clockContinue()
                        .clockTimeZone(ZoneOffset.UTC)
                        .toDraft()
                        .spec()
                        .path("clock"))
                .hasToString("{\"rate\":60,\"onRestore\":\"Continue\",\"timeZone\":\"UTC\"}");
        assertThatThrownBy(SandboxRequest.fromPool("a")::clockContinue)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("set them on the pool");
    }

    @Test
    void optionsBecomeTheSpec() throws IOException {
        SandboxRequest request = SandboxRequest.fromSandbox("box")
                .resourceRequest("cpu", "500m")
                .resourceLimit("memory", "1Gi")
                .network(Network.INTERNET)
                .port(80)
                .port("dns", 53, 5353, Port.Protocol.UDP)
                .volume("workspace", "1Gi")
                .volume("data", "2G", "/var/data");

        assertThat(request.toDraft().spec()).isEqualTo(yaml("""
                from: {sandbox: box}
                resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}
                network: Internet
                ports: [{port: 80}, {name: dns, port: 53, targetPort: 5353, protocol: UDP}]
                volumeClaimTemplates:
                  - metadata: {name: workspace}
                    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                  - metadata: {name: data}
                    mountPath: /var/data
                    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2G}}}
                """));
        SandboxSpec read = new ObjectMapper().treeToValue(request.toDraft().spec(), SandboxSpec.class);
        assertThat(read.fromSandbox()).isEqualTo("box");
        assertThat(read.volumeClaimTemplates()).extracting(ClaimTemplate::name).containsExactly("workspace", "data");
        assertThat(PoolRequest.of(image.port(80), 5)
                        .warm(2)
                        .frozen()
                        .name("p")
                        .draft
                        .spec())
                .isEqualTo(yaml("{image: a, ports: [{port: 80}], size: 5, warm: 2, idle: Frozen}"));
    }

    @Test
    void impossibleValueIsRefusedWhereItIsSet() {
        Map<String, ThrowingCallable> mistakes = Map.of(
                "is no quantity", () -> image.resourceLimit("memory", "1GB"),
                "give 1 to 65535", () -> image.port(0),
                "cannot be leases or forks", () -> PoolRequest.of(SandboxRequest.fromSandbox("a"), 1),
                "cannot have a name or volumes", () -> PoolRequest.of(image.volume("a", "1Gi"), 1),
                "give 0 to 1", () -> PoolRequest.of(image, 1).warm(2),
                "a shell cannot set", () -> Exec.of("a").env("A=B", "c"));

        mistakes.forEach((message, mistake) -> assertThatThrownBy(mistake)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message));
    }

    @ParameterizedTest
    @ValueSource(chars = {0, 0xD800})
    void textThatCannotArriveUnchangedIsRefused(char character) {
        String text = "secret" + character;
        List<ThrowingCallable> uses = List.of(
                () -> image.command("echo", text),
                () -> image.env("A", text),
                () -> Exec.of("echo", text),
                () -> Exec.of("env").env("A", text),
                () -> Exec.of("pwd").workingDirectory(text));

        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("cannot reach a guest")
                        .hasMessageNotContaining("secret"));
    }

    @Test
    void textLeavesOutTheEnvironment() {
        assertThat(image.env("PASSWORD", "hunter2").toString())
                .contains("image")
                .doesNotContain("hunter2");
    }
}
