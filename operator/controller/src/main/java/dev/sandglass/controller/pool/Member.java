package dev.sandglass.controller.pool;

import static dev.sandglass.controller.kube.Caches.sibling;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A pod of a pool, judged once for each version of it and of the pool's spec.
 *
 * @param leaseUid the Sandbox that owns the pod
 * @param problem why it has failed, or will never be warm
 */
public record Member(
        PodView pod,
        Instant createdAt,
        State state,
        @Nullable String leaseUid,
        @Nullable Verdict problem) {
    /** The reset by which a member gets its date when it is leased, even the one that it was started with. */
    public static final String RESET_WHEN_LEASED = "leased";

    public static final Comparator<Member> OLDEST_FIRST = Comparator.comparing(Member::createdAt)
            .thenComparing(member -> member.pod().name());

    public enum State {
        STARTING,
        /** Ready, but its node has not been asked for the pool's idle state. */
        UNSETTLED,
        WARM,
        /** Its programs have ended by themselves. */
        EXITED,
        BROKEN,
        /** Made from another spec than the pool has now. */
        OUTDATED,
        LEASED,
        /** Leased and ended. The pod stays for its logs, and takes no place. */
        SPENT,
        /** Being deleted. It takes a place until it has gone. */
        LEAVING
    }

    /** Empty for a pod that has only the label, or that its owner has left behind with {@code --cascade=orphan}. */
    static Optional<Member> of(PodView pod, Desired desired) {
        Optional<OwnerReference> lease = leaseOf(pod.pod());
        Optional<OwnerReference> pool = owner(pod.pod(), SandboxPool.class)
                .filter(owner -> owner.getName().equals(poolOf(pod.pod())));
        if (lease.isEmpty() && pool.isEmpty()) {
            return Optional.empty();
        }
        String leaseUid = lease.map(OwnerReference::getUid).orElse(null);
        Member member = new Member(pod, pod.createdAt(), State.LEAVING, leaseUid, null);
        boolean leaving = pod.isTerminating();
        if (lease.isPresent()) {
            boolean ended = pod.hasSucceeded() || pod.hasFailed();
            return Optional.of(ended ? member.as(State.SPENT) : leaving ? member : member.as(State.LEASED));
        }
        return Optional.of(leaving ? member : member.unleased(desired));
    }

    /** Empty if the pod has no such label. */
    static String poolOf(Pod pod) {
        return pod.getMetadata().getLabels().getOrDefault(Names.POOL_LABEL, "");
    }

    public static Optional<OwnerReference> leaseOf(Pod pod) {
        return owner(pod, Sandbox.class);
    }

    public String uid() {
        return pod.uid();
    }

    boolean is(State... states) {
        return Arrays.asList(states).contains(state);
    }

    boolean isMadeFrom(Desired.Valid desired) {
        return desired.plan().revision().equals(pod.revision());
    }

    /** Whether its lease has gone, or has settled on another member or on none. A lease has one member for life. */
    boolean isReleased(Function<ResourceID, Optional<Sandbox>> leases) {
        if (leaseUid == null || pod.isTerminating()) {
            return false;
        }
        return leases.apply(sibling(pod.pod(), leaseOf(pod.pod()).orElseThrow().getName()))
                .filter(pod::belongsTo)
                .map(Sandbox::readStatus)
                .map(status -> status.podUid() == null ? status.finishedAt() != null : !uid().equals(status.podUid()))
                .orElse(true);
    }

    /** The one write that moves the pod from the pool to the lease, and asks its node to resume it. */
    public Map<String, Object> claimFor(Sandbox lease) {
        List<OwnerReference> owners = new ArrayList<>(pod.pod().getMetadata().getOwnerReferences());
        owner(pod.pod(), SandboxPool.class).ifPresent(owners::remove);
        owners.add(PodPlan.controlledBy(lease));
        Map<String, String> request = new HashMap<>();
        if (!pod.asksFor(RunState.RUNNING)) {
            request.putAll(pod.request(RunState.RUNNING).toAnnotations());
            // It has fallen behind its offset by the time that it has waited.
            pod.annotation(Names.CLOCK_OFFSET_ANNOTATION)
                    .ifPresent(any -> request.put(Names.CLOCK_RESET_ANNOTATION, RESET_WHEN_LEASED));
        }
        var labels = Map.of(Names.SANDBOX_LABEL, lease.name());
        return Map.of("ownerReferences", owners, "labels", labels, "annotations", request);
    }

    /** The one write that asks the node for the idle state. */
    Map<String, Object> settle(RunState idle) {
        Map<String, String> annotations = new HashMap<>(pod.request(idle).toAnnotations());
        annotations.putAll(new MemberFaults(pod).notesAtReadiness());
        return Map.of("annotations", annotations);
    }

    private Member unleased(Desired desired) {
        if (!(desired instanceof Desired.Valid valid)
                || !isMadeFrom(valid)
                || !pod.pod().hasOwnerReferenceFor(valid.poolUid())) {
            return as(State.OUTDATED);
        }
        NodeReport report = pod.report().orElse(null);
        MemberFaults faults = new MemberFaults(pod);
        Optional<Verdict> fault = faults.find(valid);
        if (fault.isPresent()) {
            return as(State.BROKEN, fault.get());
        }
        if (pod.hasSucceeded() || pod.hasFailed()) {
            String how = pod.hasFailed()
                    ? PodDiagnosis.ofFailure(pod).message()
                    : "Its containers exited with 0; give the pool a command that stays up";
            return as(report == null ? State.BROKEN : State.EXITED, faults.failed(how));
        }
        return report == null || pod.isPending() ? as(State.STARTING) : started(valid.idle());
    }

    private Member started(RunState idle) {
        if (pod.asksFor(idle)) {
            // A frozen guest answers no network probe. Without one, a pod that is not ready has lost its node.
            boolean ready = pod.isReady() || (idle == RunState.FROZEN && pod.hasNetworkReadinessProbe());
            return as(ready && pod.hasReached(idle) ? State.WARM : State.STARTING);
        }
        if (!pod.isReady()) {
            return as(State.STARTING);
        }
        return NetworkProbes.thatForbidsPause(pod.pod())
                .filter(probe -> idle == RunState.FROZEN)
                .map(probe -> as(
                        State.STARTING,
                        Reason.PAUSE_REFUSED.because("The " + probe + " uses the network, so the kubelet would kill a"
                                + " frozen member; make it an exec probe, or set idle: Running")))
                .orElse(as(State.UNSETTLED));
    }

    private Member as(State judged) {
        return as(judged, null);
    }

    private Member as(State judged, @Nullable Verdict because) {
        return new Member(pod, createdAt, judged, leaseUid, because);
    }

    private static Optional<OwnerReference> owner(Pod pod, Class<? extends HasMetadata> type) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> HasMetadata.getKind(type).equals(owner.getKind())
                        && owner.getApiVersion().startsWith(HasMetadata.getGroup(type) + "/"))
                .findFirst();
    }
}
