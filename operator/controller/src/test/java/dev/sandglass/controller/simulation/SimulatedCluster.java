package dev.sandglass.controller.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.node.StateRequest;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.pod.PodClock;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plays the user, the API server, the garbage collector and the node around one pool. */
public final class SimulatedCluster implements InstantSource {
    public static final ResourceID POOL = new ResourceID("pool", "test");

    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private long version;
    private int leasesMade;

    public final Stored<SandboxPool> pools = new Stored<>(() -> ++version, this, pool -> copy(pool, new SandboxPool()));
    public final Stored<Sandbox> leases = new Stored<>(() -> ++version, this, lease -> copy(lease, new Sandbox()));
    public final Stored<Pod> pods = new Stored<>(() -> ++version, this, pod -> new PodBuilder(pod).build());

    public final Stored<SandboxSnapshot> snapshots = new Stored<>(() -> ++version, this, YAML::clone);
    public final Stored<SandboxClock> clocks = new Stored<>(() -> ++version, this, YAML::clone);
    public final Stored<Service> services = new Stored<>(() -> ++version, this, YAML::clone);
    public final Stored<NetworkPolicy> policies = new Stored<>(() -> ++version, this, YAML::clone);
    public final Stored<Node> nodes = new Stored<>(() -> ++version, this, YAML::clone);
    public final Stored<Event> warnings = new Stored<>(() -> ++version, this, YAML::clone);

    /** Why the API server refuses new pods; null if it takes them. */
    public String refusal;

    @Override
    public Instant instant() {
        return now;
    }

    public void pass(Duration time) {
        now = now.plus(time);
    }

    public long version() {
        return version;
    }

    /** Null if there is none. */
    public SandboxPool pool() {
        return pools.get(POOL.getName());
    }

    /** Sets these fields of the pool's spec, and creates the pool if need be. Null removes one. */
    public void apply(String fields) {
        SandboxPool pool = pool();
        ObjectNode spec = pool == null
                ? yaml("size: 3, warm: 2, image: busybox")
                : pool.getSpec().deepCopy();
        spec.<ObjectNode>setAll(yaml(fields)).removeNulls();
        if (pool == null) {
            pools.create(named(new SandboxPool(), POOL.getName(), spec));
        } else if (!spec.equals(pool.getSpec())) {
            pools.update(pool, edited -> {
                edited.setSpec(spec);
                edited.getMetadata().setGeneration(edited.getMetadata().getGeneration() + 1);
            });
        }
    }

    /** Later leases have earlier names, so that an order by name would show. */
    public void lease(String fields) {
        leasesMade++;
        leases.create(named(new Sandbox(), "lease-" + (9999 - leasesMade), yaml("from: {pool: pool}, " + fields)));
    }

    public void delete(Pod pod) {
        pods.update(pod, deleted -> deleted.getMetadata().setDeletionTimestamp(now.toString()));
    }

    /** Takes the next step of the node, or of the garbage collector, for a pod. False if there is none. */
    public boolean tend(Pod pod) {
        PodView view = new PodView(pod);
        StateRequest asked = StateRequest.fromAnnotations(pod.getMetadata().getAnnotations());
        if (view.isTerminating()) {
            pods.remove(pod);
        } else if (Stream.concat(pools.all().stream(), leases.all().stream()).noneMatch(view::belongsTo)) {
            delete(pod);
        } else if (view.hasFailed() || view.hasSucceeded()) {
            return false;
        } else if (!view.hasReached(asked.state()) || !new PodClock(view).isAnswered()) {
            report(pod, "first", null);
        } else if (view.isPending()) {
            setStatus(
                    pod,
                    "phase: Running, conditions: [{type: Ready, status: 'True', lastTransitionTime: '%s'}]"
                            .formatted(now));
        } else {
            return false;
        }
        return true;
    }

    /** Answers the pod's latest request from the sandbox of that name. */
    public void report(Pod pod, String sandboxId, NodeReport.Failure failure) {
        Map<String, String> annotations = pod.getMetadata().getAnnotations();
        StateRequest asked = StateRequest.fromAnnotations(annotations);
        boolean paused = asked.state() != RunState.RUNNING;
        ClockOptions options =
                RuntimeRequest.fromAnnotations(annotations, now).clock().effectiveOptions();
        AppliedClock clock =
                options == null ? null : AppliedClock.of(options, Duration.ZERO, Duration.ZERO, paused ? now : null);
        String clockId = ClockAnnotations.idOf(annotations);
        NodeReport report = new NodeReport(sandboxId, clock, paused, asked.id(), null, failure);
        annotate(
                pod,
                Names.REPORT_ANNOTATION,
                report.withAnswer(clockId == null ? null : new NodeReport.ClockAnswer(clockId, null, false))
                        .toJson());
    }

    public void annotate(Pod pod, String key, String value) {
        pods.update(pod, changed -> changed.getMetadata().getAnnotations().put(key, value));
    }

    public void setStatus(Pod pod, String fields) {
        pods.update(pod, changed -> changed.setStatus(YAML.convertValue(yaml(fields), PodStatus.class)));
    }

    /** The UID of the lease that owns the pod. */
    public static Optional<String> leaseOf(Pod pod) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> owner.getKind().equals("Sandbox"))
                .map(OwnerReference::getUid)
                .findFirst();
    }

    public static ObjectNode yaml(String fields) {
        return YAML.unmarshal("all: {" + fields + "}", ObjectNode.class).withObjectProperty("all");
    }

    public static <T extends CustomResource<JsonNode, ?>> T named(T resource, String name, JsonNode spec) {
        resource.setMetadata(
                new ObjectMetaBuilder().withName(name).withNamespace("test").build());
        resource.setSpec(spec);
        return resource;
    }

    private static <S, T extends CustomResource<JsonNode, S>> T copy(T original, T copy) {
        copy.setMetadata(new ObjectMetaBuilder(original.getMetadata()).build());
        copy.setSpec(original.getSpec());
        copy.setStatus(original.getStatus());
        return copy;
    }
}
