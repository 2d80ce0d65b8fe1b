package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Watches.sibling;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.TappedStore;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sorts what the watches show into the pools' ledgers. One exists while anything has its name: pool, pod or lease. */
public final class Ledgers {
    private final Map<ResourceID, Ledger> ledgers = new ConcurrentHashMap<>();
    private final Listener listener;
    private final InstantSource clock;

    /** Hears from a ledger while that is locked, and so must not block. */
    interface Listener {
        void wakeLease(ResourceID lease);

        void wakePool(ResourceID pool);

        /** The latest version of the pool; null once it has gone. */
        void poolIs(ResourceID id, @Nullable SandboxPool pool);

        /** A lease has become ready. */
        void served(ResourceID pool, Duration wait, boolean foundWarm);
    }

    Ledgers(Listener listener, InstantSource clock) {
        this.listener = listener;
        this.clock = clock;
    }

    public ItemStore<SandboxPool> poolStore() {
        return new TappedStore<>(
                pool -> enter(pool, pool.getMetadata().getName(), ledger -> ledger.saw(pool)),
                pool -> enter(pool, pool.getMetadata().getName(), ledger -> ledger.poolIsGone(uid(pool))),
                Ledgers::uid);
    }

    /** A lease whose spec is not valid keeps its rank, but holds up nobody. */
    public ItemStore<Sandbox> sandboxStore(Predicate<Sandbox> isValid) {
        return new TappedStore<>(
                sandbox -> enter(
                        sandbox,
                        poolOf(sandbox),
                        ledger -> ledger.saw(sandbox, sandbox.readStatus().podUid() != null || isValid.test(sandbox))),
                sandbox -> enter(sandbox, poolOf(sandbox), ledger -> ledger.leaseIsGone(uid(sandbox))),
                Ledgers::poolOf);
    }

    ItemStore<Pod> podStore() {
        return new TappedStore<>(
                pod -> enter(pod, Member.poolOf(pod), ledger -> ledger.watched(new PodView(pod))),
                pod -> enter(pod, Member.poolOf(pod), ledger -> ledger.podIsGone(uid(pod))),
                Member::poolOf);
    }

    Optional<Ledger> of(ResourceID pool) {
        return Optional.ofNullable(ledgers.get(pool));
    }

    Optional<Ledger> of(Sandbox lease) {
        return of(sibling(lease, poolOf(lease)));
    }

    /** Empty for a Sandbox that is no lease. */
    public static String poolOf(Sandbox sandbox) {
        return Specs.text(sandbox.getSpec(), "/from/pool");
    }

    private void enter(HasMetadata resource, String pool, Consumer<Ledger> entry) {
        if (!pool.isEmpty()) {
            ledgers.compute(sibling(resource, pool), (id, known) -> {
                Ledger ledger = known == null ? new Ledger(id, listener, clock) : known;
                entry.accept(ledger);
                return ledger.isEmpty() ? null : ledger;
            });
        }
    }

    private static String uid(HasMetadata resource) {
        return resource.getMetadata().getUid();
    }
}
