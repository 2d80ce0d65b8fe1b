package dev.sandglass.controller.pool;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/** One kind of resource in a simulated API server: its objects, and every change that they have been through. */
final class Stored<T extends HasMetadata> {
    private final Map<String, T> byName = new LinkedHashMap<>();
    private final List<Change<T>> changes = new ArrayList<>();
    private final LongSupplier nextVersion;
    private final InstantSource clock;
    private final UnaryOperator<T> copy;
    private BiConsumer<T, T> check = (before, after) -> {};

    record Change<T>(T resource, boolean gone) {}

    Stored(LongSupplier nextVersion, InstantSource clock, UnaryOperator<T> copy) {
        this.nextVersion = nextVersion;
        this.clock = clock;
        this.copy = copy;
    }

    /** Is called after each creation, with null for what was before, and after each update. */
    void afterEachWrite(BiConsumer<T, T> invariant) {
        check = invariant;
    }

    /** Null if there is none. */
    T get(String name) {
        return byName.get(name);
    }

    List<T> all() {
        return List.copyOf(byName.values());
    }

    List<Change<T>> changes() {
        return changes;
    }

    T create(T resource) {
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
    T update(T seen, Consumer<T> edit) {
        T stored = byName.get(seen.getMetadata().getName());
        if (stored == null) {
            throw failure(HttpURLConnection.HTTP_NOT_FOUND, "not found");
        }
        if (Versions.of(stored) != Versions.of(seen)) {
            throw failure(HttpURLConnection.HTTP_CONFLICT, "has been modified");
        }
        T updated = copy.apply(stored);
        edit.accept(updated);
        return store(updated);
    }

    void remove(T resource) {
        changes.add(new Change<>(byName.remove(resource.getMetadata().getName()), true));
    }

    static KubernetesClientException failure(int code, String message) {
        return new KubernetesClientException(message, code, null);
    }

    private T store(T resource) {
        resource.getMetadata().setResourceVersion(Long.toString(nextVersion.getAsLong()));
        changes.add(new Change<>(resource, false));
        check.accept(byName.put(resource.getMetadata().getName(), resource), resource);
        return resource;
    }
}
