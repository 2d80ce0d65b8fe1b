package dev.sandglass.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WaiterTest {
    private static final Duration LONG = Duration.ofHours(1);

    @Test
    void statusOfAnEarlierSpecDecidesNothing() {
        assertThat(Waiter.isReady(sandbox(1, "Ready", "Running"), LONG)).isFalse();
        assertThat(Waiter.isReady(sandbox(1, "Stalled", "InvalidPod"), LONG)).isFalse();
        assertThat(Waiter.isReady(sandbox(2, "Ready", "Running"), LONG)).isTrue();
    }

    @Test
    void stallEndsTheWaitAtOnce() {
        assertThatThrownBy(() -> Waiter.isReady(sandbox(2, "Stalled", "InvalidPod"), Duration.ZERO))
                .hasMessage("sandbox box: The cause (InvalidPod)");
    }

    @Test
    void commandInAFailedSandboxIsRefusedWithItsReason() {
        Resource failed = sandbox(2, "Stalled", "OutOfMemory");
        failed.json().withObject("/status").put("phase", "Failed");

        assertThat(SandboxOperations.wrongPhase(failed, "run a command in"))
                .hasMessage("cannot run a command in sandbox box, which has failed (OutOfMemory): The cause");
    }

    @Test
    void failingPullEndsTheWaitOnlyIfItLasts() {
        Resource pulling = sandbox(2, "Reconciling", "ImagePullFailed");

        assertThat(Waiter.isReady(pulling, Duration.ofSeconds(29))).isFalse();
        assertThatThrownBy(() -> Waiter.isReady(pulling, Duration.ofSeconds(30)))
                .hasMessageContaining("ImagePullFailed");
        assertThat(Waiter.isReady(sandbox(2, "Reconciling", "PoolExhausted"), LONG))
                .isFalse();
    }

    @Test
    void deletionThatIsHeldUpGetsNoAdviceToWaitLonger() {
        Resource held = sandbox(2, "Ready", "Captured");
        assertThat(Waiter.advice(held)).contains("longer timeout");

        held.json().withObject("/metadata").put("deletionTimestamp", "2026-01-01T00:00:00Z");

        assertThat(Waiter.advice(new Resource(Kind.SNAPSHOT, held.json()))).contains("once no pool names it");
    }

    @Test
    void advanceRenewsTheTimeoutOnlyWhenItMoves() {
        assertThat(Waiter.hasStepped(advancing(60), advancing(120))).isTrue();
        assertThat(Waiter.hasStepped(advancing(60), advancing(60))).isFalse();
    }

    @Test
    void shareOfAnAdvanceLeavesOutEarlierOnes() {
        assertThat(new ClockProgress(advancing(540)).shareSince(new ClockProgress(advancing(520))))
                .isEqualTo(0.25);
    }

    private static Resource advancing(int seconds) {
        Resource sandbox = sandbox(2, "Reconciling", "Advancing");
        sandbox.json().withObject("/spec/clock").put("advance", "10m").put("step", "1s");
        sandbox.json().withObject("/status/clock").put("advancedSeconds", seconds);
        return sandbox;
    }

    private static Resource sandbox(int observed, String holding, String reason) {
        String yaml = """
                metadata: {name: box, generation: 2}
                status:
                  observedGeneration: %d
                  conditions:
                    - {type: Ready, status: "%s", reason: %s, message: The cause}
                    - {type: Stalled, status: "%s"}
                """.formatted(
                        observed,
                        holding.equals("Ready") ? "True" : "False",
                        reason,
                        holding.equals("Stalled") ? "True" : "False");
        return new Resource(Kind.SANDBOX, new KubernetesSerialization().unmarshal(yaml, JsonNode.class));
    }
}
