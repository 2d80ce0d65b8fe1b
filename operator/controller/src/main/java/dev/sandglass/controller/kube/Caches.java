package dev.sandglass.controller.kube;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pod.PodContext;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that the reconcilers of one {@link Scope} watch. No object is in two caches. Pods and Events have two each,
 * because a selector cannot say "or".
 */
public final class Caches {
    public final PrimaryCache<Sandbox> sandboxes = new PrimaryCache<>();
    public final PrimaryCache<SandboxPool> pools = new PrimaryCache<>();
    public final PrimaryCache<SandboxSnapshot> snapshots = new PrimaryCache<>();
    public final PrimaryCache<SandboxClock> clocks = new PrimaryCache<>();

    /** The pods of pools, leased or not. */
    public final SharedCache<Pod> members = new SharedCache<>();

    /** The pods that Sandboxes have made for themselves. */
    public final SharedCache<Pod> ownPods = new SharedCache<>();

    /** The Services of Sandboxes. */
    public final SharedCache<Service> services = new SharedCache<>();

    /** Each namespace's NetworkPolicy for {@code network: Internet}. */
    public final SharedCache<NetworkPolicy> policies = new SharedCache<>();

    /** For what no cache can answer, and for writes. */
    public final KubernetesClient client;

    /** The same for all scopes. */
    public final NodeWatch nodes;

    private final List<Warnings> warnings = new ArrayList<>();

    private record Warnings(String reason, SharedCache<Event> cache, SharedCache.Index<Event> byPod) {}

    public Caches(KubernetesClient client, NodeWatch nodes) {
        this.client = client;
        this.nodes = nodes;
        for (String reason : List.of(PodContext.SANDBOX_FAILED, PodContext.MOUNT_FAILED)) {
            SharedCache<Event> cache = new SharedCache<>();
            warnings.add(new Warnings(reason, cache, cache.index(Caches::podOf)));
        }
    }

    /** The event sources of the Sandboxes' reconciler, which also runs the informers of the built-in kinds. */
    public List<EventSource<?, Sandbox>> eventSources(EventSourceContext<Sandbox> context) {
        List<EventSource<?, Sandbox>> sources = new ArrayList<>(List.of(sandboxes.eventSource(context)));
        sources.add(informer(members, pods("members", Names.POOL_LABEL), context));
        sources.add(informer(ownPods, pods("pods", Names.SANDBOX_LABEL + ",!" + Names.POOL_LABEL), context));
        warnings.forEach(events -> sources.add(informer(events.cache, events(events.reason), context)));
        sources.add(informer(
                services,
                InformerEventSourceConfiguration.from(Service.class, Sandbox.class)
                        .withLabelSelector(Names.SANDBOX_LABEL),
                context));
        sources.add(informer(
                policies,
                InformerEventSourceConfiguration.from(NetworkPolicy.class, Sandbox.class)
                        .withFieldSelector(
                                new FieldSelector(new FieldSelector.Field("metadata.name", Names.INTERNET_POLICY))),
                context));
        return sources;
    }

    /** That name in the resource's namespace. */
    public static ResourceID sibling(HasMetadata resource, String name) {
        return new ResourceID(name, resource.getMetadata().getNamespace());
    }

    public Optional<Pod> pod(ResourceID id) {
        return ownPods.get(id).or(() -> members.get(id));
    }

    public SharedCache<Pod> cacheOf(Pod pod) {
        return pod.getMetadata().getLabels().containsKey(Names.POOL_LABEL) ? members : ownPods;
    }

    /** Asks the API server, past the caches. */
    public <T extends HasMetadata> Optional<T> fetch(Class<T> kind, ResourceID id) {
        var inNamespace = client.resources(kind).inNamespace(id.getNamespace().orElseThrow());
        return Optional.ofNullable(inNamespace.withName(id.getName()).get());
    }

    /** Tells of the pod that a warning of the kubelet is about. */
    public void onWarning(Consumer<ResourceID> listener) {
        warnings.forEach(events -> events.cache.onChange(event -> listener.accept(sibling(event, podOf(event)))));
    }

    public PodContext contextOf(@Nullable PodView pod) {
        if (pod == null || pod.isReady()) {
            return new PodContext(List.of(), nodes.nodes());
        }
        List<Event> told = warnings.stream()
                .flatMap(events -> events.byPod.referringTo(ResourceID.fromResource(pod.pod())))
                .filter(event -> pod.uid().equals(event.getInvolvedObject().getUid()))
                .toList();
        return new PodContext(told, nodes.nodes());
    }

    private static String podOf(Event warning) {
        return warning.getInvolvedObject().getName();
    }

    private static InformerEventSourceConfiguration.Builder<Pod> pods(String name, String selector) {
        return InformerEventSourceConfiguration.from(Pod.class, Sandbox.class)
                .withName(name)
                .withLabelSelector(selector);
    }

    private static InformerEventSourceConfiguration.Builder<Event> events(String reason) {
        return InformerEventSourceConfiguration.from(Event.class, Sandbox.class)
                .withName(reason)
                .withFieldSelector(new FieldSelector(
                        new FieldSelector.Field("reason", reason),
                        new FieldSelector.Field("involvedObject.kind", "Pod")));
    }

    private static <T extends HasMetadata> EventSource<T, Sandbox> informer(
            SharedCache<T> cache,
            InformerEventSourceConfiguration.Builder<T> settings,
            EventSourceContext<Sandbox> context) {
        settings.withInformerListLimit(ServerLists.INFORMER_PAGE)
                // Without this the SDK keeps an index of its own, and calls the next mapper to fill it.
                .withPrimaryToSecondaryMapper((Sandbox sandbox) -> Set.of())
                .withSecondaryToPrimaryMapper(resource -> {
                    cache.changed(resource);
                    return Set.of();
                });
        InformerEventSource<T, Sandbox> source = new InformerEventSource<>(settings.build(), context);
        cache.attach(source);
        return source;
    }
}
