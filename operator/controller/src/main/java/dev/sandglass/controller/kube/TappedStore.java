package dev.sandglass.controller.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An informer's cache that tells of each change, in the order of the watch. Unlike an event handler it does so before
 * any reconcile is started for the change. The listeners must not block.
 */
public final class TappedStore<T extends HasMetadata> extends BasicItemStore<T> {
    private static final Logger log = LoggerFactory.getLogger(TappedStore.class);

    private final Consumer<T> seen;
    private final Consumer<T> gone;
    private final Function<T, ?> identity;

    /** A new version with another identity, or another UID, counts as the end of one object and the start of another. */
    public TappedStore(Consumer<T> seen, Consumer<T> gone, Function<T, ?> identity) {
        super(Cache::metaNamespaceKeyFunc);
        this.seen = seen;
        this.gone = gone;
        this.identity = identity;
    }

    @Override
    public T put(String key, T item) {
        T old = super.put(key, item);
        if (old != null
                && !(old.getMetadata().getUid().equals(item.getMetadata().getUid())
                        && Objects.equals(identity.apply(old), identity.apply(item)))) {
            tell(gone, old);
        }
        tell(seen, item);
        return old;
    }

    @Override
    public T remove(String key) {
        T old = super.remove(key);
        if (old != null) {
            tell(gone, old);
        }
        return old;
    }

    // An exception would stop the informer, for all resources and not only for this one.
    private void tell(Consumer<T> listener, T item) {
        try {
            listener.accept(item);
        } catch (RuntimeException e) {
            log.error("Could not follow {} {}", item.getKind(), Cache.metaNamespaceKeyFunc(item), e);
        }
    }
}
