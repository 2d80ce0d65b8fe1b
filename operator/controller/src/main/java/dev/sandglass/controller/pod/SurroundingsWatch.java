package dev.sandglass.controller.pod;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.spec.ServerLists;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.node.Nodes;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Watches the kubelet's warnings and follows the nodes, for a controller whose resources have pods. */
public final class SurroundingsWatch<P extends HasMetadata> {
    private static final String BY_POD_UID = "podUid";

    private final List<InformerEventSource<Event, P>> warnings;
    private final Nodes nodes;
    private final EventSource<?, P> nodeChanges;

    /**
     * @param ownersOfPod the resources to reconcile for a warning about that pod
     * @param concernedByNode whether to reconcile a resource when the node of that name has changed
     */
    public SurroundingsWatch(
            EventSourceContext<P> context,
            Function<ResourceID, Set<ResourceID>> ownersOfPod,
            NodeWatch nodeWatch,
            BiPredicate<P, String> concernedByNode) {
        warnings = Stream.of(Surroundings.SANDBOX_FAILED, Surroundings.MOUNT_FAILED)
                .map(reason -> watchWarnings(reason, context, ownersOfPod))
                .toList();
        nodes = nodeWatch.nodes();
        nodeChanges = nodeWatch.source(
                node -> context.getPrimaryCache().list(resource -> concernedByNode.test(resource, node)));
    }

    /** Its own event sources, and these. */
    public List<EventSource<?, P>> sourcesWith(List<EventSource<?, P>> others) {
        List<EventSource<?, P>> sources = new ArrayList<>(warnings);
        sources.add(nodeChanges);
        sources.addAll(others);
        return sources;
    }

    public Nodes nodes() {
        return nodes;
    }

    public Surroundings of(@Nullable PodView pod) {
        return new Surroundings(
                pod == null || pod.isReady()
                        ? List.of()
                        : warnings.stream()
                                .flatMap(source -> source.byIndexStream(BY_POD_UID, pod.uid()))
                                .toList(),
                nodes);
    }

    private static <P extends HasMetadata> InformerEventSource<Event, P> watchWarnings(
            String reason, EventSourceContext<P> context, Function<ResourceID, Set<ResourceID>> ownersOfPod) {
        InformerEventSource<Event, P> source = new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Event.class, context.getPrimaryResourceClass())
                        .withName(reason)
                        .withFieldSelector(new FieldSelector(
                                new FieldSelector.Field("reason", reason),
                                new FieldSelector.Field("involvedObject.kind", "Pod")))
                        .withSecondaryToPrimaryMapper(event -> ownersOfPod.apply(
                                sibling(event, event.getInvolvedObject().getName())))
                        .withPrimaryToSecondaryMapper((P primary) -> Set.of())
                        .withInformerListLimit(ServerLists.INFORMER_PAGE)
                        .build(),
                context);
        source.addIndexers(Map.of(
                BY_POD_UID,
                event -> Optional.ofNullable(event.getInvolvedObject().getUid()).stream()
                        .toList()));
        return source;
    }
}
