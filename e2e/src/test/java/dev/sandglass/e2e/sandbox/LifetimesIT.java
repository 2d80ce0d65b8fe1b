package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

@EndToEnd
class LifetimesIT {
    @Test
    void sandboxThatIsNeverReadyFailsWithTheCauseAndLosesItsPod(TestNamespace namespace) {
        String homeless = BUSYBOX + ", nodeSelector: {place: nowhere}";
        SandboxHandle sandbox = SandboxHandle.create(namespace, "late", homeless);
        sandbox.await("Unschedulable");

        sandbox.edit(homeless + ", startTimeout: 2s");
        JsonNode status = sandbox.await("StartTimeout");

        assertThat(status.get("phase").asText()).isEqualTo("Failed");
        assertThat(condition(status, "Stalled", "message"))
                .containsSubsequence("not ready within its startTimeout (", "node affinity/selector");
        sandbox.awaitNoPod();
    }

    @Test
    void expiredSandboxLosesItsPodAndIsDeletedOnlyWhenAsked(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "brief", BUSYBOX + ", ttl: 1");

        JsonNode status = sandbox.await("Expired");

        assertThat(status.get("phase").asText()).isEqualTo("Expired");
        assertThat(condition(status, "Ready", "status")).isEqualTo("True");
        sandbox.awaitNoPod();
        assertThat(namespace.names("sbxsnap")).isEmpty();

        sandbox.edit(BUSYBOX + ", ttl: 1, deleteAfterFinished: 1h").await("Expired");
        assertThat(sandbox.get().get("metadata").has("deletionTimestamp")).isFalse();

        Instant finishedAt = Instant.parse(status.get("finishedAt").asText());
        long delay = Duration.between(finishedAt, Instant.now()).toSeconds() + 2;
        // Unlike an apply, a patch fails if the Sandbox has gone.
        namespace
                .kubectl(
                        "patch",
                        "sbx",
                        "brief",
                        "--type=merge",
                        "--patch={\"spec\": {\"deleteAfterFinished\": \"%ds\"}}".formatted(delay))
                .output();
        eventually("the Sandbox to go").until(() -> namespace.names("sbx").isEmpty());
        assertThat(Instant.now()).isAfter(finishedAt.plusSeconds(delay));
    }

    @Test
    void badLifetimesAreRefusedWithARightForm(TestNamespace namespace) {
        String spec = BUSYBOX + ", ttl: 1M, startTimeout: -5m, deleteAfterFinished: soon";
        assertThat(namespace.tryApply(SandboxHandle.manifest("refused", spec)).stderr())
                .contains("spec.ttl", "has months", "spec.startTimeout", "spec.deleteAfterFinished", "such as 90s");

        JsonNode status =
                SandboxHandle.create(namespace, "zero", BUSYBOX + ", ttl: 0s").await("InvalidSpec");
        assertThat(condition(status, "Stalled", "message")).startsWith("spec.ttl \"0s\" leaves no time");
    }
}
