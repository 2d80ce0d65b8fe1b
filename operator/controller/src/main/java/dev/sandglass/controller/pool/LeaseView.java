package dev.sandglass.controller.pool;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a pool needs to know of a Sandbox that names it.
 *
 * @param ticket the resource version at which it was first seen, which orders those that were created in one second
 * @param wanting whether it would take a member now
 * @param memberUid the member in its status. A lease has no other for life, whatever else was claimed in its name.
 */
record LeaseView(
        ResourceID id,
        String uid,
        Instant createdAt,
        long ticket,
        boolean wanting,
        @Nullable String memberUid,
        boolean finished,
        boolean wasReady) {
    static final Comparator<LeaseView> IN_ORDER = Comparator.comparing(LeaseView::createdAt)
            .thenComparingLong(LeaseView::ticket)
            .thenComparing(LeaseView::uid);

    static LeaseView of(Sandbox sandbox, boolean valid, @Nullable LeaseView before) {
        SandboxStatus status = sandbox.readStatus();
        long firstSeen = before == null ? Versions.of(sandbox) : before.ticket;
        boolean finished = status.finishedAt() != null;
        return new LeaseView(
                ResourceID.fromResource(sandbox),
                sandbox.getMetadata().getUid(),
                Instant.parse(sandbox.getMetadata().getCreationTimestamp()),
                Objects.requireNonNullElse(status.ticket(), firstSeen),
                valid && !finished && status.podUid() == null && !sandbox.isMarkedForDeletion(),
                status.podUid(),
                finished,
                status.readyAt() != null);
    }

    /** Whether its status has settled on another member, or on none. */
    boolean disowns(Member member) {
        return memberUid == null ? finished : !memberUid.equals(member.uid());
    }
}
