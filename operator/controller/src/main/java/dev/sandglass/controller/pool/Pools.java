package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Doorbell;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the reconcilers of pools and of Sandboxes share: the ledgers, and the means to wake each other. */
public final class Pools {
    /** Lets a hand-over finish before its refill starts, and makes one status write of a burst of them. */
    private static final Duration REFILL_DELAY = Duration.ofMillis(50);

    /** The reconcilers of all scopes share their threads, and refills must leave most of them to the hand-overs. */
    static final int REFILLS_AT_ONCE = 4;

    private final Doorbell<Sandbox> leaseBell = new Doorbell<>("leases", Duration.ZERO);
    private final Doorbell<SandboxPool> poolBell = new Doorbell<>("ledgers", REFILL_DELAY);
    private final Ledgers ledgers;
    private final LeaseDesk desk;
    private final PoolReconciler reconciler;

    private Pools(
            KubernetesClient client,
            NodeWatch nodes,
            EventRecorder events,
            MeterRegistry registry,
            Semaphore refills,
            Clock clock) {
        PoolApi api = new KubePoolApi(client, events);
        LedgerRefresher refresher = new LedgerRefresher(api);
        ledgers = new Ledgers(new Wiring(leaseBell, poolBell, new PoolMeters(registry)), clock);
        desk = new LeaseDesk(ledgers, api, refresher);
        reconciler = new PoolReconciler(
                ledgers, new PoolKeeper(api, refresher, clock, new SecureRandom()), nodes, poolBell, refills, clock);
    }

    /** Makes one for each scope. All of them share one limit on refills. */
    public static Supplier<Pools> perScope(
            KubernetesClient client, NodeWatch nodes, EventRecorder events, MeterRegistry registry, Clock clock) {
        Semaphore refills = new Semaphore(REFILLS_AT_ONCE);
        return () -> new Pools(client, nodes, events, registry, refills, clock);
    }

    PoolReconciler reconciler() {
        return reconciler;
    }

    /** The Sandboxes' informer must store into {@link Ledgers#sandboxStore}. */
    public Ledgers ledgers() {
        return ledgers;
    }

    public LeaseDesk desk() {
        return desk;
    }

    /** An event source for the Sandboxes' reconciler. */
    public Doorbell<Sandbox> leaseBell() {
        return leaseBell;
    }

    public void register(Operator operator, Scope scope) {
        operator.register(reconciler, settings -> scope.narrow(settings).withItemStore(ledgers.poolStore()));
    }

    private record Wiring(Doorbell<Sandbox> leases, Doorbell<SandboxPool> pools, PoolMeters meters)
            implements Ledgers.Listener {
        @Override
        public void wakeLease(ResourceID lease) {
            leases.ring(lease);
        }

        @Override
        public void wakePool(ResourceID pool) {
            pools.ring(pool);
        }

        @Override
        public void poolIs(ResourceID id, @Nullable SandboxPool pool) {
            meters.poolIs(id, pool);
        }

        @Override
        public void served(ResourceID pool, Duration wait, boolean foundWarm) {
            meters.served(pool, wait, foundWarm);
        }
    }
}
