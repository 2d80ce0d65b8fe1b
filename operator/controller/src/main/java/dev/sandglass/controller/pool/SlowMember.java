package dev.sandglass.controller.pool;

import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A member that holds up a place, and shows no error of its own. It counts as trouble once it is overdue. */
record SlowMember(Instant due, Verdict verdict) {
    private static final Duration TO_BE_READY = Duration.ofMinutes(5);
    private static final Duration TO_GO = Duration.ofMinutes(1);

    static SlowMember unready(Member member) {
        String name = member.pod().name();
        return new SlowMember(
                member.createdAt().plus(TO_BE_READY),
                Reason.MEMBER_STUCK.because("The member " + name + " is not ready; see kubectl describe pod " + name
                        + ", and delete the pod to get another"));
    }

    /** A deletion's time is the end of its grace period. */
    static Optional<SlowMember> undeleted(Member member) {
        Pod pod = member.pod().pod();
        return Optional.ofNullable(pod.getMetadata().getDeletionTimestamp())
                .map(end -> new SlowMember(
                        Instant.parse(end).plus(TO_GO),
                        Reason.MEMBER_STUCK.because("The deleted member "
                                + member.pod().name() + " keeps its place until it has gone; look at its node "
                                + pod.getSpec().getNodeName() + ", or raise size")));
    }
}
