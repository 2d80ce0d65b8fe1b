package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import java.util.function.Consumer;

/** An informer's cache that drops what the controller never reads. Managed fields are the larger part of a pod. */
public class LeanStore<T extends HasMetadata> extends BasicItemStore<T> {
    private final Consumer<T> dropMore;

    public LeanStore(Consumer<T> dropMore) {
        super(Cache::metaNamespaceKeyFunc);
        this.dropMore = dropMore;
    }

    @Override
    public T put(String key, T item) {
        item.getMetadata().setManagedFields(List.of());
        dropMore.accept(item);
        return super.put(key, item);
    }
}
