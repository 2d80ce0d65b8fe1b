package dev.sandglass.controller.pod;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.controller.kube.LeanStore;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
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
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Watches the kubelet's warnings and the nodes, for a controller whose resources have pods. */
public final class SurroundingsWatch<P extends HasMetadata> {
    private static final String BY_POD_UID = "podUid";

    private final List<InformerEventSource<Event, P>> warnings;
    private final InformerEventSource<Node, P> nodes;

    /**
     * @param ownersOfPod the resources to reconcile for a warning about that pod
     * @param unscheduled those to reconcile when a node's self-test has another outcome
     */
    public SurroundingsWatch(
            EventSourceContext<P> context,
            Function<ResourceID, Set<ResourceID>> ownersOfPod,
            Predicate<P> unscheduled) {
        warnings = Stream.of(Surroundings.SANDBOX_FAILED, Surroundings.MOUNT_FAILED)
                .map(reason -> watchWarnings(reason, context, ownersOfPod))
                .toList();
        nodes = watchNodes(context, unscheduled);
    }

    /** Its own event sources, and these. */
    public List<EventSource<?, P>> sourcesWith(List<EventSource<?, P>> others) {
        List<EventSource<?, P>> sources = new ArrayList<>(warnings);
        sources.add(nodes);
        sources.addAll(others);
        return sources;
    }

    public Surroundings of(PodView pod) {
        if (pod.isReady()) {
            return Surroundings.NONE;
        }
        return new Surroundings(
                warnings.stream()
                        .flatMap(source -> source.byIndexStream(BY_POD_UID, pod.uid()))
                        .toList(),
                pod.pod().getSpec().getNodeName() == null ? nodes.list().toList() : List.of());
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
                        .withItemStore(new LeanStore<>(event -> {}))
                        .build(),
                context);
        source.addIndexers(Map.of(
                BY_POD_UID,
                event -> Optional.ofNullable(event.getInvolvedObject().getUid()).stream()
                        .toList()));
        return source;
    }

    private static <P extends HasMetadata> InformerEventSource<Node, P> watchNodes(
            EventSourceContext<P> context, Predicate<P> unscheduled) {
        // The mapper scans all resources, so it is kept out of the SDK's index and runs only when a verdict changes.
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Node.class, context.getPrimaryResourceClass())
                        .withWatchAllNamespaces()
                        .withOnUpdateFilter((node, old) -> !selfTest(node).equals(selfTest(old)))
                        .withSecondaryToPrimaryMapper(node -> context.getPrimaryCache()
                                .list(unscheduled)
                                .map(ResourceID::fromResource)
                                .collect(Collectors.toSet()))
                        .withPrimaryToSecondaryMapper((P primary) -> Set.of())
                        .withItemStore(new LeanStore<>(node -> node.setStatus(null)))
                        .build(),
                context);
    }

    private static String selfTest(Node node) {
        return node.getMetadata().getLabels().get(Names.NODE_READY_LABEL)
                + node.getMetadata().getAnnotations().get(Names.SELF_TEST_ANNOTATION);
    }
}
