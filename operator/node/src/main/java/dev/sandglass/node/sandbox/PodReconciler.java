package dev.sandglass.node.sandbox;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.host.Json;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Keeps the report on each of this node's pods equal to what its sandbox really runs on. */
public final class PodReconciler implements AutoCloseable {
    private static final int WORKERS = 4;

    private final KubernetesClient client;
    private final Sandboxes sandboxes;
    private final SharedIndexInformer<Pod> pods;
    private final WorkQueue<PodId> queue;

    public PodReconciler(KubernetesClient client, String nodeName, Sandboxes sandboxes) {
        this.client = client;
        this.sandboxes = sandboxes;
        this.queue = new WorkQueue<>(WORKERS, this::reconcile);
        this.pods = client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", nodeName)
                .runnableInformer(0);
    }

    /** Starts to watch, and keeps trying while the API server cannot be reached or refuses. */
    public void start() {
        pods.exceptionHandler((started, failure) -> true)
                .addEventHandler(new ResourceEventHandler<Pod>() {
                    @Override
                    public void onAdd(Pod pod) {
                        if (Names.RUNTIME_CLASS.equals(pod.getSpec().getRuntimeClassName())) {
                            queue.add(PodId.of(pod));
                        }
                    }

                    @Override
                    public void onUpdate(Pod before, Pod pod) {
                        onAdd(pod);
                    }

                    @Override
                    public void onDelete(Pod pod, boolean lastStateUnknown) {}
                })
                .start();
    }

    public boolean isWatching() {
        return pods.isWatching();
    }

    /** Tells of a change that no pod event shows. */
    public void sandboxChanged(PodId pod) {
        queue.add(pod);
    }

    private void reconcile(PodId id) throws IOException {
        Pod pod = pods.getStore().getByKey(id.key());
        Optional<SandboxRecord> sandbox = sandboxes.runningFor(id);
        if (pod == null || !PodId.of(pod).equals(id) || sandbox.isEmpty()) {
            return;
        }
        try (GuestClock clock = sandboxes.clockOf(sandbox.get())) {
            report(pod, new NodeReport(sandbox.get().id(), clock.applied().orElse(null)));
        }
    }

    private void report(Pod pod, NodeReport report) {
        if (NodeReport.fromAnnotations(pod.getMetadata().getAnnotations()).equals(Optional.of(report))) {
            return;
        }
        // The uid keeps the report off a later pod of the same name. The status subresource takes annotations but no
        // spec, so the agent needs no right to change what a pod runs.
        Map<String, Object> metadata = Map.of(
                "uid", pod.getMetadata().getUid(), "annotations", Map.of(Names.REPORT_ANNOTATION, report.toJson()));
        client.resource(pod)
                .subresource("status")
                .patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(Map.of("metadata", metadata)));
    }

    @Override
    public void close() {
        pods.close();
        queue.close();
    }
}
