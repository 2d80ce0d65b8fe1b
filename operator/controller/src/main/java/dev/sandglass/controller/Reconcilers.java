package dev.sandglass.controller;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.controller.clock.ClockMeters;
import dev.sandglass.controller.clock.ClockReconciler;
import dev.sandglass.controller.clock.DesertedNodes;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.lease.LeaseMatcher;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.pool.PoolActions;
import dev.sandglass.controller.pool.PoolCache;
import dev.sandglass.controller.pool.PoolMeters;
import dev.sandglass.controller.pool.PoolObserver;
import dev.sandglass.controller.pool.PoolReconciler;
import dev.sandglass.controller.sandbox.Leases;
import dev.sandglass.controller.sandbox.SandboxReconciler;
import dev.sandglass.controller.snapshot.SnapshotObserver;
import dev.sandglass.controller.snapshot.SnapshotReconciler;
import dev.sandglass.controller.status.EventRecorder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** Builds the reconcilers of each scope around one set of caches, and registers them. */
record Reconcilers(KubernetesClient client, NodeWatch nodes, MeterRegistry meters, Clock clock) {
    static final int THREADS = 16;

    /** The reconcilers of all scopes share their threads, and refills must leave most of them to the hand-overs. */
    static final int REFILLS_AT_ONCE = 4;

    /** They end when there is no work, and give their stacks back. */
    static ExecutorService threads() {
        var threads = new ThreadPoolExecutor(THREADS, THREADS, 20, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        threads.allowCoreThreadTimeOut(true);
        return threads;
    }

    /** The executor must run each task after {@link PoolCache#DELAY}. The generator names the members. */
    void register(Operator operator, List<Scope> scopes, Executor delayed, RandomGenerator random) {
        EventRecorder events = new EventRecorder(client, meters, clock);
        Semaphore refills = new Semaphore(REFILLS_AT_ONCE);
        for (Scope scope : scopes) {
            Caches caches = new Caches(client, nodes);
            PoolCache pools = new PoolCache(caches, lease -> Leases.isValid(lease, clock.instant()), clock, delayed);
            new PoolMeters(meters, caches, pools, clock).start();
            PoolObserver observer = new PoolObserver(caches, pools, LeaseMatcher::offeredMembers);
            PoolActions actions = new PoolActions(caches, pools, events, clock, random);
            operator.register(new PoolReconciler(caches, pools, observer, actions, refills, clock), scope::narrow);
            new SandboxReconciler(caches, new LeaseBinder(caches, pools), events, clock).register(operator, scope);
            operator.register(
                    new SnapshotReconciler(caches, new SnapshotObserver(caches), events, clock), scope::narrow);
            operator.register(new ClockReconciler(caches, new DesertedNodes(client), events, clock), scope::narrow);
            new ClockMeters(meters, caches.clocks).start();
            countPhases(caches, scope.tag(meters));
        }
    }

    private static void countPhases(Caches caches, MeterRegistry meters) {
        caches.sandboxes.countPhases(
                meters,
                "sandglass.sandboxes",
                Phase.values(),
                one -> one.readStatus().phase());
        caches.snapshots.countPhases(
                meters,
                "sandglass.snapshots",
                SnapshotPhase.values(),
                one -> one.readStatus().phase());
    }
}
