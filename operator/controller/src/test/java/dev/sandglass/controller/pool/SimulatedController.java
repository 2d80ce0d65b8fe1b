package dev.sandglass.controller.pool;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Watches;
import dev.sandglass.controller.pod.Surroundings;
import dev.sandglass.controller.sandbox.LeaseReconcile;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * One life of the controller's process, with the real ledgers and decisions. As under the SDK, a resource is reconciled
 * only when something asks for it, so a lost wake-up shows as a pool that never settles.
 */
final class SimulatedController implements Ledgers.Listener {
    private final SimulatedCluster cluster;
    private final SimulatedApi api;
    private final Ledgers ledgers;
    private final LeaseDesk desk;
    private final PoolKeeper keeper;
    private final ItemStore<Sandbox> leaseCache;
    private final Map<ResourceID, Instant> dueAt = new LinkedHashMap<>();
    private final Set<ResourceID> running = new HashSet<>();

    final Watch<Sandbox> leaseWatch;
    final List<Watch<?>> watches;

    /** Follows the changes of one kind of resource, at its own pace. */
    static final class Watch<T extends HasMetadata> {
        private final List<Stored.Change<T>> changes;
        private final Consumer<Stored.Change<T>> handler;
        private int next;

        /** Begins with a list, in the order of names, that lacks the latest changes. */
        Watch(Stored<T> stored, int behind, Consumer<Stored.Change<T>> handler) {
            this.changes = stored.changes();
            this.handler = handler;
            next = Math.max(0, changes.size() - behind);
            Map<String, Stored.Change<T>> listed = new TreeMap<>();
            changes.subList(0, next)
                    .forEach(
                            change -> listed.put(change.resource().getMetadata().getName(), change));
            listed.values().stream().filter(change -> !change.gone()).forEach(handler);
        }

        /** Takes up to that many changes. */
        void advance(int count) {
            for (int end = Math.min(changes.size(), next + count); next < end; next++) {
                handler.accept(changes.get(next));
            }
        }

        void catchUp() {
            advance(changes.size());
        }
    }

    /** Each of its caches starts up to that many changes behind. */
    SimulatedController(SimulatedCluster cluster, SimulatedApi api, RandomGenerator random, int behind) {
        this.cluster = cluster;
        this.api = api;
        LedgerRefresher refresher = new LedgerRefresher(api);
        ledgers = new Ledgers(this, cluster);
        desk = new LeaseDesk(ledgers, api, refresher);
        keeper = new PoolKeeper(api, refresher, cluster, random);
        leaseCache = ledgers.sandboxStore(lease -> LeaseReconcile.isValid(lease, cluster.instant()));
        leaseWatch = new Watch<>(cluster.leases, random.nextInt(behind + 1), primary(leaseCache));
        watches = List.of(
                new Watch<>(cluster.pools, random.nextInt(behind + 1), primary(ledgers.poolStore())),
                leaseWatch,
                new Watch<>(cluster.pods, random.nextInt(behind + 1), into(ledgers.podStore())),
                new Watch<>(
                        cluster.pods,
                        random.nextInt(behind + 1),
                        change -> Optional.ofNullable(change.resource()
                                        .getMetadata()
                                        .getLabels()
                                        .get(Names.SANDBOX_LABEL))
                                .ifPresent(lease -> wakeLease(Watches.sibling(change.resource(), lease)))));
    }

    /** The resources whose reconcile could start now. */
    List<ResourceID> due() {
        return dueAt.keySet().stream()
                .filter(id -> !running.contains(id) && !dueAt.get(id).isAfter(cluster.instant()))
                .toList();
    }

    void reconcile(ResourceID id) {
        dueAt.remove(id);
        running.add(id);
        try {
            Optional<Instant> again = id.equals(SimulatedCluster.POOL)
                    ? ledgers.of(id).flatMap(ledger -> keeper.keep(ledger, this::observe))
                    : Optional.ofNullable(leaseCache.get(id.getName()))
                            .flatMap(lease -> api.reconcile(lease, desk, cluster.instant()));
            again.ifPresent(at -> dueAt.putIfAbsent(id, at));
        } catch (KubernetesClientException e) {
            dueAt.putIfAbsent(id, cluster.instant());
        } finally {
            running.remove(id);
        }
    }

    /** Runs until there is nothing to do for now. With that, the node and the garbage collector work too. */
    void settle(boolean withNode) {
        for (int round = 0; round < 1000; round++) {
            watches.forEach(Watch::catchUp);
            List<ResourceID> due = due();
            if (!due.isEmpty()) {
                reconcile(due.get(0));
            } else if (!(withNode && cluster.pods.all().stream().anyMatch(cluster::tend))) {
                return;
            }
        }
        throw new AssertionError("The controller never comes to rest");
    }

    @Override
    public void wakeLease(ResourceID lease) {
        dueAt.put(lease, cluster.instant());
    }

    @Override
    public void wakePool(ResourceID pool) {
        dueAt.put(pool, cluster.instant());
    }

    @Override
    public void poolIs(ResourceID id, SandboxPool pool) {}

    @Override
    public void served(ResourceID pool, Duration wait, boolean foundWarm) {}

    private Observed observe(Census census, Refusal refusal) {
        return new Observed(census, cluster.snapshot, cluster.nodes, pod -> Surroundings.NONE, refusal);
    }

    /** Only a new resource or a new generation starts a reconcile. */
    private <T extends HasMetadata> Consumer<Stored.Change<T>> primary(ItemStore<T> cache) {
        return change -> {
            ObjectMeta metadata = change.resource().getMetadata();
            T before = cache.get(metadata.getName());
            into(cache).accept(change);
            if (before == null || !before.getMetadata().getGeneration().equals(metadata.getGeneration())) {
                dueAt.put(ResourceID.fromResource(change.resource()), cluster.instant());
            }
        };
    }

    private static <T extends HasMetadata> Consumer<Stored.Change<T>> into(ItemStore<T> cache) {
        return change -> {
            String name = change.resource().getMetadata().getName();
            if (change.gone()) {
                cache.remove(name);
            } else {
                cache.put(name, change.resource());
            }
        };
    }
}
