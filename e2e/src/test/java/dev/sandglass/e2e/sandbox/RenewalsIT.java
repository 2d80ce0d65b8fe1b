package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.pool.PoolHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Renewals, and the ttl of a snapshot and a pool, with kubectl. */
@EndToEnd
@Lengthy
class RenewalsIT {
    private static final Duration TTL = Duration.ofSeconds(20);
    private static final String WITH_TTL = ", ttl: " + TTL.toSeconds() + "s";
    private static final String SANDBOX = "sbx/box";
    private static final String SNAPSHOT = "sandboxsnapshot/renewed";
    private static final String POOL = "sandboxpool/renewed";

    @Test
    void sandboxSnapshotAndPoolLastWhileTheyAreRenewedAndASnapshotWithoutItsTtlStays(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "box", BUSYBOX + WITH_TTL);
        sandbox.await("Running");
        SnapshotHandle.create(namespace, "renewed", "sandbox: box" + WITH_TTL);
        PoolHandle.create(namespace, "renewed", "size: 0, warm: 0, " + BUSYBOX + WITH_TTL);
        renew(namespace);
        SnapshotHandle.create(namespace, "kept", "sandbox: box" + WITH_TTL);
        SnapshotHandle kept = SnapshotHandle.create(namespace, "kept", "sandbox: box");
        Instant unrenewedEnd = Instant.now().plus(TTL);

        eventually("renewals to outlast the ttl")
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> {
                    renew(namespace);
                    return Instant.now().isAfter(unrenewedEnd)
                            && List.of(SNAPSHOT, "sandboxsnapshot/kept").stream()
                                    .allMatch(name ->
                                            namespace.get(name).at("/status").has("capturedAt"));
                });
        String last = renew(namespace);
        Instant sandboxEnd = awaitRenewal(namespace, SANDBOX, last, "Running");
        Instant snapshotEnd = awaitRenewal(namespace, SNAPSHOT, last, "Ready");

        Instant poolEnd = awaitRenewal(namespace, POOL, last, "");
        eventually("the pool to go").until(() -> namespace.names("sbxpool").isEmpty());
        assertThat(Instant.now()).isAfterOrEqualTo(poolEnd);
        eventually("the snapshot to go").until(() -> new SnapshotHandle(namespace, "renewed").get() == null);
        assertThat(Instant.now()).isAfterOrEqualTo(snapshotEnd);
        assertThat(time(sandbox.await("Expired"), "/finishedAt")).isAfterOrEqualTo(sandboxEnd);
        assertThat(kept.get().isMarkedForDeletion()).isFalse();
        assertThat(kept.status().expiresAt()).isNull();
    }

    @Test
    void onlyEditOfASnapshotIsToRemoveItsTtl(TestNamespace namespace) {
        SnapshotHandle.create(namespace, "base", "sandbox: a, ttl: 1h");

        Map.of(
                        "sandbox: a, ttl: 2h", "can only be removed",
                        "sandbox: b, ttl: 1h", "is immutable",
                        "sandbox: b", "is immutable",
                        "sandbox: a, ttl: 1h, type: memory", "is immutable",
                        "sandbox: a, ttl: 1h, clock: {pause: continue}", "is immutable")
                .forEach((spec, cause) -> assertThat(refusal(namespace, spec)).contains(cause));
        SnapshotHandle.create(namespace, "base", "sandbox: a");

        assertThat(namespace.get("sandboxsnapshot/base").path("spec").has("ttl"))
                .isFalse();
        assertThat(refusal(namespace, "sandbox: a, ttl: 1h")).contains("spec.ttl", "can only be removed");
    }

    private static String refusal(TestNamespace namespace, String spec) {
        return namespace.tryApply(SnapshotHandle.manifest("base", spec)).stderr();
    }

    private static String renew(TestNamespace namespace) {
        String id = UUID.randomUUID().toString();
        namespace
                .kubectl("annotate", "--overwrite", SANDBOX, SNAPSHOT, POOL, "sandglass.dev/renewal=" + id)
                .output();
        return id;
    }

    /** Returns when the ttl now runs out. */
    private static Instant awaitRenewal(TestNamespace namespace, String resource, String id, String phase) {
        JsonNode renewed = eventually("the renewal of " + resource)
                .until(
                        () -> namespace.get(resource),
                        found -> found.at("/status/renewal/id").asText().equals(id)
                                && found.at("/status/phase").asText().equals(phase));
        assertThat(renewed.at("/metadata/generation").asInt()).isOne();
        assertThat(time(renewed, "/status/expiresAt"))
                .isEqualTo(time(renewed, "/status/renewal/at").plus(TTL));
        return time(renewed, "/status/expiresAt");
    }

    private static Instant time(JsonNode object, String pointer) {
        return Instant.parse(object.at(pointer).asText());
    }
}
