package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.Surroundings;
import dev.sandglass.controller.pool.LeaseDesk;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The reconcile of a lease with the real decisions, for the pools' tests, which have no Kubernetes client. */
public interface LeaseReconcile {
    /** Null if there is none. */
    Pod getPod(String name);

    Pod patchMetadata(Pod pod, Map<String, Object> fields);

    void deleteWhateverItsVersion(Pod pod);

    void writeStatus(Sandbox lease, SandboxStatus status);

    static boolean isValid(Sandbox lease, Instant now) {
        return Desired.of(lease, now) instanceof Desired.Valid;
    }

    /** Returns when to come again even if nothing changes. */
    default Optional<Instant> reconcile(Sandbox lease, LeaseDesk desk, Instant now) {
        Optional<PodView> pod = Leases.hasNoPodName(lease)
                ? desk.memberOf(lease)
                : Optional.ofNullable(getPod(lease.readStatus().podName())).map(PodView::new);
        Observed observed = new Observed(pod.orElse(null), Surroundings.NONE, Map.of(), null);
        Decision decision = SandboxLifecycle.decide(lease, observed, now);
        if (decision.step() instanceof Decision.Claim) {
            decision = SandboxLifecycle.decide(lease, Leases.claim(desk, lease, observed), now);
        }
        if (!decision.status().equals(lease.readStatus())) {
            writeStatus(lease, decision.status());
        }
        if (decision.step() instanceof Decision.AskNode ask) {
            patchMetadata(
                    ask.pod().pod(),
                    Map.of("annotations", ask.pod().request(ask.state()).toAnnotations()));
        } else if (decision.step() instanceof Decision.DeletePod delete) {
            deleteWhateverItsVersion(delete.pod().pod());
        }
        return decision.waitFrom(now).map(now::plus);
    }
}
