package dev.sandglass.controller.node;

import java.util.Collections;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's nodes, sorted so that a message that quotes one stays the same. It follows their watch. */
public record Nodes(NavigableMap<String, NodeView> byName) {
    public static final Nodes NONE = new Nodes(Collections.emptyNavigableMap());

    public Optional<NodeView> get(@Nullable String name) {
        return Optional.ofNullable(name).map(byName::get);
    }

    public Stream<NodeView> all() {
        return byName.values().stream();
    }
}
