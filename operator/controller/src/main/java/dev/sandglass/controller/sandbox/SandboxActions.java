package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Map;

/** All writes for a Sandbox. Each goes into its informer's cache at once, so the next reconcile sees it. */
final class SandboxActions implements SandboxReconciler.Cluster {
    private final Caches caches;
    private final KubernetesClient client;
    private final SandboxObserver observer;
    private final LeaseBinder binder;
    private final EventRecorder events;

    SandboxActions(Caches caches, SandboxObserver observer, LeaseBinder binder, EventRecorder events) {
        this.caches = caches;
        this.client = caches.client;
        this.observer = observer;
        this.binder = binder;
        this.events = events;
    }

    @Override
    public Observed observe(Sandbox sandbox) {
        return observer.observe(sandbox);
    }

    @Override
    public Observed create(Sandbox sandbox, Decision.Create step, Observed before) {
        if (step instanceof Decision.Claim) {
            return Leases.claim(binder, sandbox, before);
        }
        return step instanceof Decision.CreatePod create
                ? createPod(sandbox, create.pod(), before)
                : createSave(((Decision.CreateSave) step).save(), before);
    }

    @Override
    public void take(Decision.Step step, Sandbox sandbox) {
        if (step instanceof Decision.AskNode ask) {
            var annotations = ask.pod().request(ask.state()).toAnnotations();
            caches.cacheOf(ask.pod().pod())
                    .updateSilently(
                            ask.pod().pod(),
                            pod -> Writes.patchMetadata(client, pod, Map.of("annotations", annotations)));
        } else if (step instanceof Decision.DeletePod delete) {
            Writes.delete(client, delete.pod().pod());
        } else if (step instanceof Decision.DeleteSave delete) {
            Writes.delete(client, delete.save().snapshot());
        } else if (step instanceof Decision.DeleteSandbox) {
            Writes.deleteUnchanged(client, sandbox);
        }
    }

    @Override
    public Sandbox writeStatus(Sandbox sandbox, Decision decision) {
        SandboxStatus previous = sandbox.readStatus();
        if (decision.status().equals(previous)) {
            return sandbox;
        }
        Sandbox updated = Writes.withStatus(new Sandbox(), sandbox, decision.status());
        Sandbox stored = caches.sandboxes.remember(client.resource(updated).updateStatus());
        decision.restoreSince(previous).ifPresent(restored -> events.recordRestore(sandbox, restored));
        // Only a lease is ready at first sight, or first after a resume. An Event would add a write, and tell nothing.
        boolean isHandOver = previous.phase() == null
                || (Leases.isLease(sandbox) && previous.podName() != null && previous.readyAt() == null);
        if (!(isHandOver && decision.verdict().reason() == Reason.RUNNING)) {
            events.recordIfNew(sandbox, decision.verdict(), previous.conditions());
        }
        return stored;
    }

    private Observed createPod(Sandbox sandbox, Pod pod, Observed before) {
        try {
            Pod created = Writes.createStrictly(client, pod);
            caches.cacheOf(created).remember(created);
            return before.with(new PodView(created));
        } catch (KubernetesClientException e) {
            PodView holder = e.getCode() == HttpURLConnection.HTTP_CONFLICT ? observer.fetchPod(sandbox) : null;
            return holder != null
                    ? before.with(holder)
                    : before.refused(PodDiagnosis.ofRefusal(e.getCode(), Writes.cause(e)));
        }
    }

    private Observed createSave(SandboxSnapshot save, Observed before) {
        try {
            SandboxSnapshot created = client.resource(save).create();
            caches.snapshots.remember(created);
            return before.with(new SnapshotView(created));
        } catch (KubernetesClientException e) {
            return before.refused(Reason.SAVE_REFUSED.because(
                    "The SandboxSnapshot for the save was refused: " + Writes.cause(e) + "; it will be tried again"));
        }
    }
}
