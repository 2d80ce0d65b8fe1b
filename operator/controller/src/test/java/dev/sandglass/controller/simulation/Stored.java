package dev.sandglass.controller.simulation;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/** One kind of resource in a simulated API server: its objects, and every change that they have been through. */
public final class Stored<T extends HasMetadata> {
    private final Map<String, T> byName = new LinkedHashMap<>();
    private final List<Change<T>> changes = new ArrayList<>();
    private final LongSupplier nextVersion;
    private final InstantSource clock;
    private final UnaryOperator<T> copy;
    private BiConsumer<T, T> check = (before, after) -> {};

    public record Change<T extends HasMetadata>(T resource, boolean gone) {
        long version() {
            return Long.parseLong(resource.getMetadata().getResourceVersion());
        }
    }

    Stored(LongSupplier nextVersion, InstantSource clock, UnaryOperator<T> copy) {
        this.nextVersion = nextVersion;
        this.clock = clock;
        this.copy = copy;
    }

    /** Is called after each creation, with null for what was before, and after each update. */
    public void afterEachWrite(BiConsumer<T, T> invariant) {
        check = invariant;
    }

    /** Null if there is none. */
    public T get(String name) {
        return byName.get(name);
    }

    public List<T> all() {
        return List.copyOf(byName.values());
    }

    public List<Change<T>> changes() {
        return changes;
    }

    /** The version at which that many of the latest changes had not been made yet. */
    long versionBefore(int count) {
        return count < changes.size() ? changes.get(changes.size() - count - 1).version() : 0;
    }

    /** A list as it was then, in the order of names. */
    List<T> allAt(long version) {
        Map<String, Change<T>> latest = new TreeMap<>();
        changes.stream()
                .filter(change -> change.version() <= version)
                .forEach(change -> latest.put(change.resource().getMetadata().getName(), change));
        return latest.values().stream()
                .filter(change -> !change.gone())
                .map(Change::resource)
                .toList();
    }

    T require(String name) {
        return Optional.ofNullable(get(name)).orElseThrow(() -> failure(HttpURLConnection.HTTP_NOT_FOUND, "not found"));
    }

    public T create(T resource) {
        if (byName.containsKey(resource.getMetadata().getName())) {
            throw failure(HttpURLConnection.HTTP_CONFLICT, "already exists");
        }
        T created = copy.apply(resource);
        created.getMetadata().setUid("uid-" + nextVersion.getAsLong());
        created.getMetadata().setGeneration(1L);
        created.getMetadata()
                .setCreationTimestamp(
                        clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
        return store(created);
    }

    /** Fails unless that is still the stored version. */
    public T update(T seen, Consumer<T> edit) {
        return update(seen.getMetadata().getName(), seen.getMetadata().getResourceVersion(), edit);
    }

    /** A null version stands for any. */
    T update(String name, String version, Consumer<T> edit) {
        T stored = require(name);
        if (version != null && !version.equals(stored.getMetadata().getResourceVersion())) {
            throw failure(HttpURLConnection.HTTP_CONFLICT, "has been modified");
        }
        T updated = copy.apply(stored);
        edit.accept(updated);
        return store(updated);
    }

    public void remove(T resource) {
        T last = copy.apply(byName.remove(resource.getMetadata().getName()));
        last.getMetadata().setResourceVersion(Long.toString(nextVersion.getAsLong()));
        changes.add(new Change<>(last, true));
    }

    public static KubernetesClientException failure(int code, String message) {
        return new KubernetesClientException(message, code, null);
    }

    private T store(T resource) {
        resource.getMetadata().setResourceVersion(Long.toString(nextVersion.getAsLong()));
        changes.add(new Change<>(resource, false));
        check.accept(byName.put(resource.getMetadata().getName(), resource), resource);
        return resource;
    }
}
