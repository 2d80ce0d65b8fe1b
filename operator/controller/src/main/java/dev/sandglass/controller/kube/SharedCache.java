package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.informer.ManagedInformerEventSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cache of one of the SDK's informers, for all reconcilers to read and listen to. The SDK would give each of them an
 * informer of its own. Add indexes and listeners before the operator starts.
 *
 * <p>It is empty until its informer has started. No reconcile runs before all have, and then every resource gets one.
 */
public class SharedCache<T extends HasMetadata> {
    private static final Logger log = LoggerFactory.getLogger(SharedCache.class);

    private final Map<String, Function<T, List<String>>> indexers = new HashMap<>();
    private final List<Consumer<T>> listeners = new ArrayList<>();
    private volatile @Nullable ManagedInformerEventSource<T, ?, ?> informer;

    /** Finds resources by a name that they refer to in their own namespace. */
    public interface Index<T> {
        Stream<T> referringTo(ResourceID id);
    }

    public Optional<T> get(ResourceID id) {
        return running().flatMap(source -> source.get(id));
    }

    public Stream<T> list() {
        return running().map(source -> source.list()).orElseGet(Stream::empty);
    }

    /** Whether the object has been deleted, or replaced by another of its name. */
    public boolean hasGone(T resource) {
        String uid = resource.getMetadata().getUid();
        // In this order, or an informer that starts in between would pass for one that lacks the object.
        return running().isPresent()
                && get(ResourceID.fromResource(resource)).stream()
                        .noneMatch(found -> uid.equals(found.getMetadata().getUid()));
    }

    /** Leaves out a resource whose reference is null or empty. */
    public Index<T> index(Function<T, @Nullable String> reference) {
        String name = "index-" + indexers.size();
        indexers.put(name, resource -> keys(resource, reference));
        Optional.ofNullable(informer).ifPresent(this::attach);
        return id -> running()
                .map(source -> source.byIndexStream(name, id.getNamespace().orElse("") + "/" + id.getName()))
                .orElseGet(Stream::empty);
    }

    /** The listener gets each new or deleted object, and both versions of a changed one. It must not block. */
    public void onChange(Consumer<T> listener) {
        listeners.add(listener);
    }

    /** Shows an answer of the API server until the watch has caught up with it. Listeners hear only from the watch. */
    public T remember(T stored) {
        running().ifPresent(source -> source.handleRecentResourceCreate(ResourceID.fromResource(stored), stored));
        return stored;
    }

    /** Makes a write and remembers its answer. No listener hears of it. */
    public void updateSilently(T resource, UnaryOperator<T> write) {
        running().orElseThrow().eventFilteringUpdateAndCacheResource(resource, write);
    }

    void attach(ManagedInformerEventSource<T, ?, ?> source) {
        source.addIndexers(indexers);
        informer = source;
    }

    void changed(T resource) {
        listeners.forEach(listener -> listener.accept(resource));
    }

    private Optional<ManagedInformerEventSource<T, ?, ?>> running() {
        return Optional.<ManagedInformerEventSource<T, ?, ?>>ofNullable(informer)
                .filter(ManagedInformerEventSource::isRunning);
    }

    // An exception would stop the informer, for all resources and not only for this one.
    private List<String> keys(T resource, Function<T, @Nullable String> reference) {
        try {
            String name = reference.apply(resource);
            String key = resource.getMetadata().getNamespace() + "/" + name;
            return name == null || name.isEmpty() ? List.of() : List.of(key);
        } catch (RuntimeException e) {
            log.error("Could not index {} {}", resource.getKind(), ResourceID.fromResource(resource), e);
            return List.of();
        }
    }
}
