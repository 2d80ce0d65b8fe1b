package dev.sandglass.controller.node;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's nodes. It follows their watch, so two readings may differ. */
public final class Nodes {
    public static final Nodes NONE = of();

    private final Map<String, NodeView> byName = new ConcurrentSkipListMap<>();

    private Nodes() {}

    public static Nodes of(NodeView... views) {
        Nodes nodes = new Nodes();
        Stream.of(views).forEach(nodes::put);
        return nodes;
    }

    public Optional<NodeView> get(@Nullable String name) {
        return Optional.ofNullable(name).map(byName::get);
    }

    /** In the order of their names, so that a message that quotes one of them stays the same. */
    public Stream<NodeView> all() {
        return byName.values().stream();
    }

    /** Returns whether that is news. */
    boolean put(NodeView node) {
        return !node.equals(byName.put(node.name(), node));
    }

    void remove(String name) {
        byName.remove(name);
    }
}
