package dev.sandglass.e2e.soak;

import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.function.BiConsumer;

/** Follows resources through the outages of the API server. */
final class Changes {
    private Changes() {}

    /** The listener gets each resource before and after a change, and a new one as both. */
    static <T extends HasMetadata> SharedIndexInformer<T> watch(
            TestNamespace namespace, Class<T> kind, BiConsumer<T, T> listener) {
        return namespace.client().resources(kind).inform(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T added) {
                listener.accept(added, added);
            }

            @Override
            public void onUpdate(T before, T after) {
                listener.accept(before, after);
            }

            @Override
            public void onDelete(T deleted, boolean unseen) {}
        });
    }
}
