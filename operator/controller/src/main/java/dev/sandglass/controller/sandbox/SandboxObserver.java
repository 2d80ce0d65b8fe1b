package dev.sandglass.controller.sandbox;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.LeanStore;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.Surroundings;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches pods, the kubelet's warnings, nodes and snapshots, and gathers from them what concerns one Sandbox. */
final class SandboxObserver {
    private static final String BY_POD_UID = "podUid";
    private static final String BY_SOURCE = "source";
    private static final String BY_SNAPSHOT = "snapshot";

    private final KubernetesClient client;
    private final InformerEventSource<Pod, Sandbox> pods;
    private final List<InformerEventSource<Event, Sandbox>> warnings;
    private final InformerEventSource<Node, Sandbox> nodes;
    private final InformerEventSource<SandboxSnapshot, Sandbox> snapshots;

    SandboxObserver(EventSourceContext<Sandbox> context) {
        client = context.getClient();
        pods = watchPods(context);
        warnings = Stream.of(Surroundings.SANDBOX_FAILED, Surroundings.MOUNT_FAILED)
                .map(reason -> watchWarnings(reason, context))
                .toList();
        nodes = watchNodes(context);
        snapshots = watchSnapshots(context);
    }

    List<EventSource<?, Sandbox>> sources() {
        List<EventSource<?, Sandbox>> sources = new ArrayList<>(warnings);
        sources.add(pods);
        sources.add(nodes);
        sources.add(snapshots);
        return sources;
    }

    Observed observe(Sandbox sandbox) {
        PodView pod =
                pods.get(sibling(sandbox, podName(sandbox))).map(PodView::new).orElse(null);
        if (mayBeWrong(pod, sandbox.readStatus())) {
            pod = fetchPod(sandbox);
        }
        Surroundings surroundings = pod == null || pod.isReady() ? Surroundings.NONE : surroundings(pod);
        return new Observed(pod, surroundings, snapshotsOf(sandbox), null);
    }

    /** Writes a pod, shows the result before its watch does, and starts no reconcile for it. */
    void change(Pod pod, UnaryOperator<Pod> write) {
        pods.eventFilteringUpdateAndCacheResource(pod, write);
    }

    /** Shows a new snapshot before its watch does. */
    void remember(SandboxSnapshot created) {
        snapshots.handleRecentResourceCreate(ResourceID.fromResource(created), created);
    }

    /** Shows a new pod before its watch does. */
    void remember(Pod created) {
        pods.handleRecentResourceCreate(ResourceID.fromResource(created), created);
    }

    /** Asks the API server, past the cache. */
    @Nullable
    PodView fetchPod(Sandbox sandbox) {
        Pod pod = client.pods()
                .inNamespace(sandbox.getMetadata().getNamespace())
                .withName(podName(sandbox))
                .get();
        return pod == null ? null : new PodView(pod);
    }

    private static String podName(Sandbox sandbox) {
        return Objects.requireNonNullElse(
                sandbox.readStatus().podName(), sandbox.getMetadata().getName());
    }

    private Map<String, SnapshotView> snapshotsOf(Sandbox sandbox) {
        Map<String, SnapshotView> found = new TreeMap<>();
        Stream<SandboxSnapshot> named = Stream.of(fromSnapshot(sandbox), Saves.nameFor(sandbox))
                .flatMap(name -> snapshots.get(sibling(sandbox, name)).stream());
        Stream.concat(snapshots.byIndexStream(BY_SOURCE, Cache.metaNamespaceKeyFunc(sandbox)), named)
                .map(SnapshotView::new)
                .forEach(snapshot -> found.put(snapshot.name(), snapshot));
        SandboxStatus status = sandbox.readStatus();
        String save = status.savedSnapshot();
        if (save != null && Boolean.TRUE.equals(status.resumesSave())) {
            // A save that seems to be gone may be given up, so a cache's word is not enough.
            found.computeIfAbsent(save, name -> fetchSnapshot(sandbox, name));
        }
        return found;
    }

    private @Nullable SnapshotView fetchSnapshot(Sandbox sandbox, String name) {
        SandboxSnapshot snapshot = client.resources(SandboxSnapshot.class)
                .inNamespace(sandbox.getMetadata().getNamespace())
                .withName(name)
                .get();
        return snapshot == null ? null : new SnapshotView(snapshot);
    }

    /** Empty if there is none. */
    private static String fromSnapshot(Sandbox sandbox) {
        return Specs.text(sandbox.getSpec(), "/from/snapshot");
    }

    // A new leader's cache may lag behind the status, and the cache holds only pods with the label.
    private static boolean mayBeWrong(@Nullable PodView cached, SandboxStatus status) {
        if (status.podName() != null && status.finishedAt() == null) {
            return cached == null || !cached.uid().equals(status.podUid());
        }
        return cached == null
                && status.condition(Conditions.READY)
                        .filter(ready -> Reason.NAME_TAKEN.text().equals(ready.getReason()))
                        .isPresent();
    }

    private Surroundings surroundings(PodView pod) {
        return new Surroundings(
                warnings.stream()
                        .flatMap(source -> source.byIndexStream(BY_POD_UID, pod.uid()))
                        .toList(),
                pod.pod().getSpec().getNodeName() == null ? nodes.list().toList() : List.of());
    }

    private static InformerEventSource<Pod, Sandbox> watchPods(EventSourceContext<Sandbox> context) {
        // By name and label, and not by owner, so that a Sandbox also hears when the pod of its predecessor has gone.
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Pod.class, Sandbox.class)
                        .withLabelSelector(Names.SANDBOX_LABEL)
                        .withSecondaryToPrimaryMapper(pod -> Set.copyOf(List.of(
                                ResourceID.fromResource(pod),
                                sibling(pod, pod.getMetadata().getLabels().getOrDefault(Names.SANDBOX_LABEL, "")))))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of(ResourceID.fromResource(sandbox)))
                        .withItemStore(new LeanStore<>(pod -> {}))
                        .build(),
                context);
    }

    private static InformerEventSource<SandboxSnapshot, Sandbox> watchSnapshots(EventSourceContext<Sandbox> context) {
        context.getPrimaryCache().addIndexer(BY_SNAPSHOT, sandbox -> Watches.keys(sandbox, fromSnapshot(sandbox)));
        InformerEventSource<SandboxSnapshot, Sandbox> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(SandboxSnapshot.class, Sandbox.class)
                        .withSecondaryToPrimaryMapper(snapshot -> Stream.concat(
                                        Stream.of(sibling(snapshot, new SnapshotView(snapshot).source())),
                                        context
                                                .getPrimaryCache()
                                                .byIndex(BY_SNAPSHOT, Cache.metaNamespaceKeyFunc(snapshot))
                                                .stream()
                                                .map(ResourceID::fromResource))
                                .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of())
                        .withItemStore(new LeanStore<>(snapshot -> {}))
                        .build(),
                context);
        source.addIndexers(Map.of(BY_SOURCE, snapshot -> Watches.keys(snapshot, new SnapshotView(snapshot).source())));
        return source;
    }

    private static InformerEventSource<Event, Sandbox> watchWarnings(
            String reason, EventSourceContext<Sandbox> context) {
        InformerEventSource<Event, Sandbox> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Event.class, Sandbox.class)
                        .withName(reason)
                        .withFieldSelector(new FieldSelector(
                                new FieldSelector.Field("reason", reason),
                                new FieldSelector.Field("involvedObject.kind", "Pod")))
                        .withSecondaryToPrimaryMapper(event -> Set.of(new ResourceID(
                                event.getInvolvedObject().getName(),
                                event.getMetadata().getNamespace())))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of())
                        .withItemStore(new LeanStore<>(event -> {}))
                        .build(),
                context);
        source.addIndexers(Map.of(
                BY_POD_UID,
                event -> Optional.ofNullable(event.getInvolvedObject().getUid()).stream()
                        .toList()));
        return source;
    }

    private static InformerEventSource<Node, Sandbox> watchNodes(EventSourceContext<Sandbox> context) {
        // The mapper scans all Sandboxes, so it is kept out of the SDK's index and runs only when a verdict changes.
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Node.class, Sandbox.class)
                        .withWatchAllNamespaces()
                        .withOnUpdateFilter((node, old) -> !selfTest(node).equals(selfTest(old)))
                        .withSecondaryToPrimaryMapper(node -> unscheduled(context))
                        .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of())
                        .withItemStore(new LeanStore<>(node -> node.setStatus(null)))
                        .build(),
                context);
    }

    private static String selfTest(Node node) {
        return node.getMetadata().getLabels().get(Names.NODE_READY_LABEL)
                + node.getMetadata().getAnnotations().get(Names.NODE_REPORT_ANNOTATION);
    }

    private static Set<ResourceID> unscheduled(EventSourceContext<Sandbox> context) {
        return context.getPrimaryCache()
                .list(sandbox -> sandbox.readStatus().phase() == Phase.PENDING
                        && sandbox.readStatus().nodeName() == null)
                .map(ResourceID::fromResource)
                .collect(Collectors.toSet());
    }
}
