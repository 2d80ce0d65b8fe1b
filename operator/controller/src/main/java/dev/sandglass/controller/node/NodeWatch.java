package dev.sandglass.controller.node;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The one watch of the nodes. The SDK's event sources would each open their own, for every watched namespace. */
public final class NodeWatch implements AutoCloseable {
    private static final long PAGE = 500;

    private final Nodes nodes = new Nodes(new ConcurrentSkipListMap<>());
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final SharedIndexInformer<Node> informer;

    public NodeWatch(KubernetesClient client) {
        informer = client.nodes().withLimit(PAGE).runnableInformer(0).itemStore(new Store());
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

    /** Tells the name of a node that joins or leaves, or whose {@link NodeView} changes. The listener must not block. */
    public void onChange(Consumer<String> listener) {
        listeners.add(listener);
    }

    @Override
    public void close() {
        informer.close();
    }

    private void tell(String name) {
        listeners.forEach(listener -> listener.accept(name));
    }

    /** An event handler would run later, and might not have had all nodes when {@link #start} returns. */
    private final class Store extends BasicItemStore<Node> {
        Store() {
            super(Cache::metaNamespaceKeyFunc);
        }

        @Override
        public Node put(String name, Node node) {
            NodeView view = NodeView.of(node);
            if (!view.equals(nodes.byName().put(name, view))) {
                tell(name);
            }
            // The informer itself needs only the name and the version.
            node.setStatus(null);
            node.getMetadata().setAnnotations(Map.of());
            return super.put(name, node);
        }

        @Override
        public Node remove(String name) {
            nodes.byName().remove(name);
            tell(name);
            return super.remove(name);
        }
    }
}
