package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.Watchable;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A watch that is open before the clock starts, so that waiting costs no request and no polling interval. */
final class Changes<T> implements AutoCloseable {
    private final BlockingQueue<T> seen = new LinkedBlockingQueue<>();
    private final Watch watch;

    /** The changes of one resource, which need not exist yet. */
    static <T extends HasMetadata> Changes<T> of(TestNamespace namespace, Class<T> type, String name) {
        var named = namespace.client().resources(type).withField("metadata.name", name);
        return new Changes<>(
                named.withResourceVersion(named.list().getMetadata().getResourceVersion()));
    }

    /** Give it a resource version to start from: on an older etcd, the API server refuses a watch without one. */
    Changes(Watchable<T> resources) {
        watch = resources.watch(new Watcher<T>() {
            @Override
            public void eventReceived(Action action, T resource) {
                seen.add(resource);
            }

            @Override
            public void onClose(WatcherException cause) {
                // The wait for the next change then fails.
            }
        });
    }

    /** Skips changes up to the first that matches, and returns that one. */
    T await(Predicate<T> condition) throws InterruptedException {
        while (true) {
            T next = seen.poll(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(next).as("the next change").isNotNull();
            if (condition.test(next)) {
                return next;
            }
        }
    }

    @Override
    public void close() {
        watch.close();
    }
}
