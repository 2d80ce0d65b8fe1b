package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import java.util.List;
import java.util.stream.Stream;

/** One SandboxSnapshot of a test. */
public record SnapshotHandle(TestNamespace namespace, String name) {
    public static String manifest(String name, String spec) {
        return "---\n{apiVersion: sandglass.dev/v1alpha1, kind: SandboxSnapshot, metadata: {name: %s}, spec: {%s}}"
                .formatted(name, spec);
    }

    /** The spec is the inside of a YAML flow mapping. */
    public static SnapshotHandle create(TestNamespace namespace, String name, String spec) {
        namespace.apply(manifest(name, spec));
        return new SnapshotHandle(namespace, name);
    }

    /** Creates one and waits until it is ready. */
    public static SnapshotHandle capture(TestNamespace namespace, String name, String spec) {
        SnapshotHandle snapshot = create(namespace, name, spec);
        snapshot.await("Captured");
        return snapshot;
    }

    /** Null if there is none. */
    public SandboxSnapshot get() {
        return namespace
                .client()
                .resources(SandboxSnapshot.class)
                .withName(name)
                .get();
    }

    public SnapshotStatus status() {
        return get().readStatus();
    }

    /** Waits for this reason of the Ready condition, and returns its message. Another failure ends the wait. */
    public String await(String reason) {
        SnapshotStatus status = eventually("snapshot " + name + " to be " + reason)
                .until(
                        this::status,
                        found -> found.phase() == SnapshotPhase.FAILED
                                || ready(found).getReason().equals(reason));
        assertThat(ready(status).getReason()).as(ready(status).getMessage()).isEqualTo(reason);
        return ready(status).getMessage();
    }

    static Condition ready(SnapshotStatus status) {
        return Stream.ofNullable(status.conditions())
                .flatMap(List::stream)
                .filter(condition -> condition.getType().equals("Ready"))
                .findFirst()
                .orElse(new ConditionBuilder().withReason("").build());
    }

    /** Applies a Sandbox that starts from it, with these further fields. */
    public SandboxHandle restore(String sandbox, String fields) {
        return SandboxHandle.create(namespace, sandbox, "from: {snapshot: %s}, %s".formatted(name, fields));
    }

    /** The digest of the engine that captured it, as the nodes name that engine's folder. */
    public String engineHex() {
        return status().engine().digest().substring("sha256:".length());
    }

    /** Its folder on the node that keeps it. */
    String folder() {
        return "/var/lib/sandglass/snapshots/kept/%s/%s/%s"
                .formatted(namespace.name(), name, get().getMetadata().getUid());
    }

    public void delete() {
        namespace.client().resources(SandboxSnapshot.class).withName(name).delete();
    }
}
