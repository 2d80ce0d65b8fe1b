package dev.sandglass.e2e.pool;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One SandboxPool of a test, and its leases. */
public record PoolHandle(TestNamespace namespace, String name) {
    /** The spec is the inside of a YAML flow mapping. */
    public static String manifest(String name, String spec) {
        return "{apiVersion: sandglass.dev/v1alpha1, kind: SandboxPool, metadata: {name: %s}, spec: {%s}}"
                .formatted(name, spec);
    }

    public static PoolHandle create(TestNamespace namespace, String name, String spec) {
        return new PoolHandle(namespace, name).edit(spec);
    }

    PoolHandle edit(String spec) {
        namespace.apply(manifest(name, spec));
        return this;
    }

    SandboxPool get() {
        return namespace.client().resources(SandboxPool.class).withName(name).require();
    }

    /** Waits until the Ready condition has this reason. */
    PoolStatus await(String reason) {
        return await(
                reason,
                status -> status.condition("Ready").orElseThrow().getReason().equals(reason));
    }

    /** Waits for these counts, with no member starting. */
    public PoolStatus awaitCounts(long warm, long leased, long waiting) {
        return await(
                "at %d warm, %d leased and %d waiting".formatted(warm, leased, waiting),
                status -> List.of(status.warm(), status.starting(), status.leased(), status.waiting())
                        .equals(List.of(warm, 0L, leased, waiting)));
    }

    /** Waits for such a status of the current generation. */
    public PoolStatus await(String what, Predicate<PoolStatus> condition) {
        return eventually("pool " + name + " to be " + what)
                .until(
                        this::get,
                        pool -> pool.readStatus().observedGeneration()
                                        == pool.getMetadata().getGeneration()
                                && condition.test(pool.readStatus()))
                .readStatus();
    }

    SandboxHandle lease(String lease) {
        return lease(lease, "");
    }

    /** Applies a lease with these further fields, without waiting. */
    SandboxHandle lease(String lease, String fields) {
        return SandboxHandle.create(namespace, lease, "from: {pool: %s}, %s".formatted(name, fields));
    }

    /** Creates the leases lease-0, lease-1 and so on, in that order, without waiting. */
    void leaseMany(int count) {
        String manifests = IntStream.range(0, count)
                .mapToObj(i -> SandboxHandle.manifest("lease-" + i, "from: {pool: %s}".formatted(name)))
                .collect(Collectors.joining());
        namespace.kubectl("create", "--filename=-").input(manifests).output();
    }

    /** Waits until the lease runs, and returns the name of its pod. */
    static String member(SandboxHandle lease) {
        return lease.await("Running").path("podName").asText();
    }

    void release(String lease) {
        namespace.client().resources(Sandbox.class).withName(lease).delete();
    }

    /** The names of its pods, leased or not. */
    List<String> members() {
        return pods(Names.POOL_LABEL + "=" + name);
    }

    /** The names of the pods that its status selects. */
    List<String> unleased() {
        return pods(get().readStatus().selector());
    }

    private List<String> pods(String selector) {
        return namespace.client().pods().withLabelSelector(selector).list().getItems().stream()
                .map(pod -> pod.getMetadata().getName())
                .toList();
    }
}
