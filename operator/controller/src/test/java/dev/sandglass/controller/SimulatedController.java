package dev.sandglass.controller;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.kube.Scope;
import dev.sandglass.controller.node.NodeWatch;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.DefaultContext;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.random.RandomGenerator;

/**
 * One life of the controller's process, with the real reconcilers, client and caches. Only the SDK's threads and timers
 * are simulated. A resource is reconciled only when something asks for it, so a lost wake-up shows as a pool that never
 * settles. Snapshots are left as they are.
 */
public final class SimulatedController implements AutoCloseable {
    private static final KubernetesSerialization JSON = Clients.serialization();
    private static final Comparator<Task> BY_NAME =
            Comparator.comparing(task -> task.id().toString());

    private final SimulatedCluster cluster;
    private final SimulatedApi api;
    private final NodeWatch nodes;
    private final Operator operator;
    private final List<Controller<?>> controllers = new ArrayList<>();
    private final Map<Task, Instant> dueAt = new ConcurrentHashMap<>();
    private final Set<Task> running = ConcurrentHashMap.newKeySet();
    private final Queue<Runnable> delayed = new ConcurrentLinkedQueue<>();

    public final SimpleMeterRegistry meters = new SimpleMeterRegistry();

    /** The reconcile of one resource. */
    public record Task(Controller<?> controller, ResourceID id) {
        public boolean isOfPool() {
            return controller.getConfiguration().getResourceClass() == SandboxPool.class;
        }
    }

    /** Each of its caches starts up to that many changes behind. */
    public SimulatedController(
            SimulatedCluster cluster, SimulatedApi api, RandomGenerator random, int behind, String... namespaces) {
        this.cluster = cluster;
        this.api = api;
        KubernetesClient client = api.connect(JSON, random, behind);
        nodes = new NodeWatch(client);
        operator = new Operator(
                settings -> settings.withKubernetesClient(client).withReconciliationTerminationTimeout(Duration.ZERO));
        new Reconcilers(client, nodes, meters, cluster.withZone(ZoneOffset.UTC))
                .register(operator, Scope.of(List.of(namespaces)), delayed::add, random);
        nodes.start();
        operator.getRegisteredControllers().forEach(registered -> start((Controller<?>) registered));
        api.runClientTasks();
    }

    /** The reconciles that could start now. */
    public List<Task> due() {
        return dueAt.keySet().stream()
                .filter(task -> !running.contains(task) && !dueAt.get(task).isAfter(cluster.instant()))
                .sorted(BY_NAME)
                .toList();
    }

    /** Ends the delay within which a pool's changes are gathered. */
    public void endDelay() {
        while (!delayed.isEmpty()) {
            delayed.remove().run();
        }
    }

    public void reconcile(Task task) {
        dueAt.remove(task);
        running.add(task);
        try {
            reconcile(task.controller(), task.id())
                    .ifPresent(
                            millis -> dueAt.putIfAbsent(task, cluster.instant().plusMillis(millis)));
        } catch (KubernetesClientException e) {
            dueAt.putIfAbsent(task, cluster.instant());
        } finally {
            running.remove(task);
        }
        api.throwIfEnded();
    }

    /** Whether or not it is due. */
    public void reconcilePool() {
        controllers.stream()
                .map(controller -> new Task(controller, SimulatedCluster.POOL))
                .filter(Task::isOfPool)
                .forEach(this::reconcile);
    }

    /** Runs until there is nothing to do for now. With that, the node and the garbage collector work too. */
    public void settle(boolean withNode) {
        for (int round = 0; round < 1000; round++) {
            api.watches().forEach(SimulatedApi.Watch::catchUp);
            endDelay();
            List<Task> due = due();
            if (!due.isEmpty()) {
                reconcile(due.get(0));
            } else if (!(withNode && cluster.pods.all().stream().anyMatch(cluster::tend))) {
                return;
            }
        }
        throw new AssertionError("The controller never comes to rest");
    }

    @Override
    public void close() {
        controllers.forEach(Controller::stop);
        nodes.close();
        operator.getConfigurationService().getExecutorServiceManager().stop(Duration.ZERO);
    }

    private void start(Controller<?> controller) {
        boolean isSimulated = controller.getConfiguration().getResourceClass() != SandboxSnapshot.class;
        for (EventSource<?, ?> source : controller.getEventSourceManager().allEventSources()) {
            source.setEventHandler(event -> {
                if (isSimulated) {
                    dueAt.put(new Task(controller, event.getRelatedCustomResourceID()), cluster.instant());
                }
            });
        }
        controllers.add(controller);
        controller.start(false);
    }

    private static <P extends HasMetadata> Optional<Long> reconcile(Controller<P> controller, ResourceID id) {
        P resource = controller
                .getEventSourceManager()
                .getControllerEventSource()
                .get(id)
                .orElse(null);
        try {
            return resource == null
                    ? Optional.empty()
                    : controller
                            .getReconciler()
                            .reconcile(resource, new DefaultContext<>(null, controller, resource, false, false))
                            .getScheduleDelay();
        } catch (KubernetesClientException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError("The reconcile of " + id + " failed", e);
        }
    }
}
