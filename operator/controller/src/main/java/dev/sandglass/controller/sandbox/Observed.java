package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.pod.PodContext;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster holds for a Sandbox.
 *
 * @param pod the pod with the Sandbox's name, whoever owns it
 * @param snapshots by name: those taken of the Sandbox, its saves included, and the one that it starts from
 * @param refusal why the API server has just refused one of the Sandbox's objects, or the claim on a member
 * @param queued what its pool has just told a lease that got no member
 */
record Observed(
        @Nullable PodView pod,
        PodContext context,
        Map<String, SnapshotView> snapshots,
        @Nullable Verdict refusal,
        LeaseBinder.@Nullable Waiting queued) {
    Optional<PodView> podOf(Sandbox owner) {
        return Optional.ofNullable(pod).filter(found -> found.belongsTo(owner));
    }

    Observed with(LeaseBinder.Waiting told) {
        return new Observed(pod, context, snapshots, told.claimFailed() ? told.verdict() : null, told);
    }

    Observed with(PodView created) {
        return new Observed(created, new PodContext(List.of(), context.nodes()), snapshots, null, null);
    }

    Observed with(SnapshotView created) {
        Map<String, SnapshotView> all = new TreeMap<>(snapshots);
        all.put(created.name(), created);
        return new Observed(pod, context, all, null, null);
    }

    Observed refused(Verdict verdict) {
        return new Observed(pod, context, snapshots, verdict, queued);
    }
}
