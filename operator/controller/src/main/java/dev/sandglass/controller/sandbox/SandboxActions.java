package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.network.InternetPolicy;
import dev.sandglass.controller.network.Services;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import dev.sandglass.controller.volume.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Map;
import java.util.Optional;

/** All writes for a Sandbox. Each goes into its informer's cache at once, so the next reconcile sees it. */
record SandboxActions(Caches caches, SandboxObserver observer, LeaseBinder binder, EventRecorder events)
        implements SandboxReconciler.Cluster {

    @Override
    public Observed observe(Sandbox sandbox) {
        return observer.observe(sandbox);
    }

    @Override
    public Observed create(Sandbox sandbox, Decision.Create step, Observed before) {
        if (step instanceof Decision.Claim) {
            LeaseBinder.Outcome outcome = binder.serve(sandbox);
            return outcome instanceof LeaseBinder.Served served
                    ? before.with(served.pod())
                    : before.with((LeaseBinder.Waiting) outcome);
        }
        return step instanceof Decision.CreatePod create
                ? createPod(sandbox, create, before)
                : createSnapshot(((Decision.CreateSnapshot) step).snapshot(), before);
    }

    @Override
    public Optional<Verdict> keepNetwork(Sandbox sandbox, Decision decision, Observed observed) {
        Optional<Verdict> ofPolicy =
                observed.podOf(sandbox).flatMap(pod -> new InternetPolicy(caches).keepFor(pod.pod()));
        // The garbage collector would delete a new Service again and again.
        Optional<Verdict> ofService = Optional.ofNullable(decision.ports())
                .filter(any -> !sandbox.isMarkedForDeletion())
                .flatMap(ports -> new Services(caches).keep(sandbox, ports));
        return ofPolicy.or(() -> ofService);
    }

    @Override
    public void take(Decision.Step step, Sandbox sandbox) {
        if (step instanceof Decision.AskNode ask) {
            annotate(ask.pod().pod(), ask.pod().request(ask.state()).toAnnotations());
        } else if (step instanceof Decision.EditClock edit) {
            annotate(edit.pod().pod(), edit.annotations());
        } else if (step instanceof Decision.DeletePod delete) {
            Writes.delete(caches.client, delete.pod().pod());
        } else if (step instanceof Decision.DeleteSnapshot delete) {
            Writes.delete(caches.client, delete.snapshot().snapshot());
        } else if (step instanceof Decision.DeleteSandbox) {
            Writes.deleteUnchanged(caches.client, sandbox);
        }
    }

    @Override
    public Sandbox writeStatus(Sandbox sandbox, Decision decision) {
        SandboxStatus previous = sandbox.readStatus();
        if (decision.status().equals(previous)) {
            return sandbox;
        }
        Sandbox stored = caches.sandboxes.remember(Writes.status(caches.client, sandbox, decision.status()));
        decision.restoreSince(previous).ifPresent(restored -> events.recordRestore(sandbox, restored));
        // Only a lease is ready at first sight, or first after a resume. An Event would add a write, and tell nothing.
        boolean isHandOver = previous.phase() == null
                || (Leases.isLease(sandbox) && previous.podName() != null && previous.readyAt() == null);
        if (!(isHandOver && decision.verdict().reason() == Reason.RUNNING)) {
            events.recordIfNew(sandbox, decision.verdict(), previous.conditions());
        }
        return stored;
    }

    private void annotate(Pod pod, Map<String, ?> annotations) {
        var request = Map.of("annotations", annotations);
        caches.cacheOf(pod).updateSilently(pod, seen -> Writes.patchMetadata(caches.client, seen, request));
    }

    private Observed createPod(Sandbox sandbox, Decision.CreatePod step, Observed before) {
        Pod pod = step.pod();
        Optional<Verdict> obstacle =
                new InternetPolicy(caches).keepFor(pod).or(() -> new Claims(caches).provide(sandbox, step.claims()));
        if (obstacle.isPresent()) {
            return before.refused(obstacle.get());
        }
        try {
            Pod created = Writes.createStrictly(caches.client, pod);
            return before.with(new PodView(caches.cacheOf(created).remember(created)));
        } catch (KubernetesClientException e) {
            PodView holder = e.getCode() == HttpURLConnection.HTTP_CONFLICT ? observer.fetchPod(sandbox) : null;
            return holder != null
                    ? before.with(holder)
                    : before.refused(PodDiagnosis.ofRefusal(e.getCode(), Writes.cause(e)));
        }
    }

    private Observed createSnapshot(SandboxSnapshot snapshot, Observed before) {
        try {
            return before.with(new SnapshotView(
                    caches.snapshots.remember(caches.client.resource(snapshot).create())));
        } catch (KubernetesClientException e) {
            return before.refused(Reason.SAVE_REFUSED.because("The SandboxSnapshot " + snapshot.name()
                    + " was refused: " + Writes.cause(e) + "; it will be tried again"));
        }
    }
}
