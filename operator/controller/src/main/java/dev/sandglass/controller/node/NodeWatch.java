package dev.sandglass.controller.node;

import dev.sandglass.controller.kube.Doorbell;
import dev.sandglass.controller.kube.TappedStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The one watch of the nodes. The SDK's event sources would each open their own, for every watched namespace. */
public final class NodeWatch implements AutoCloseable {
    private static final long PAGE = 500;

    private final Nodes nodes = Nodes.of();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final SharedIndexInformer<Node> informer;

    public NodeWatch(KubernetesClient client) {
        informer = client.nodes()
                .withLimit(PAGE)
                .runnableInformer(0)
                .itemStore(new TappedStore<>(this::seen, this::gone, node -> ""));
    }

    /** Returns once it has all nodes. Call it before any reconcile, for which a node that is missing has left. */
    public void start() {
        informer.run();
    }

    public boolean isRunning() {
        return informer.isRunning();
    }

    public Nodes nodes() {
        return nodes;
    }

    /**
     * An event source for a node that joins or leaves, or whose {@link NodeView} changes.
     *
     * @param concerned the resources to reconcile, by the node's name
     */
    public <P extends HasMetadata> EventSource<?, P> source(Function<String, Stream<P>> concerned) {
        Doorbell<P> bell = new Doorbell<>("nodes", Duration.ZERO);
        listeners.add(name -> {
            if (bell.isRunning()) {
                concerned.apply(name).map(ResourceID::fromResource).forEach(bell::ring);
            }
        });
        return bell;
    }

    @Override
    public void close() {
        informer.close();
    }

    private void seen(Node node) {
        NodeView view = NodeView.of(node);
        // The informer itself needs only the name and the version.
        node.setStatus(null);
        node.getMetadata().setAnnotations(Map.of());
        if (nodes.put(view)) {
            tell(view.name());
        }
    }

    private void gone(Node node) {
        nodes.remove(node.getMetadata().getName());
        tell(node.getMetadata().getName());
    }

    private void tell(String name) {
        listeners.forEach(listener -> listener.accept(name));
    }
}
