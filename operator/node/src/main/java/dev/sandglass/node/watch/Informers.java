package dev.sandglass.node.watch;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.function.Consumer;

/** Starts the agent's informers. */
public final class Informers {
    private Informers() {}

    /** Hands over each object that is added, changed or deleted. Keeps trying while the API server is away or refuses. */
    public static <T> void start(SharedIndexInformer<T> informer, Consumer<T> onChange) {
        informer.exceptionHandler((started, failure) -> true)
                .addEventHandler(new ResourceEventHandler<T>() {
                    @Override
                    public void onAdd(T added) {
                        onChange.accept(added);
                    }

                    @Override
                    public void onUpdate(T before, T after) {
                        onChange.accept(after);
                    }

                    @Override
                    public void onDelete(T deleted, boolean lastStateUnknown) {
                        onChange.accept(deleted);
                    }
                })
                .start();
    }
}
