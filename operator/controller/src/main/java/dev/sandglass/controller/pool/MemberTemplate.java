package dev.sandglass.controller.pool;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.network.Ports;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.snapshot.SnapshotView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a new member is made from: its pod without a name, or why there is none. Both are null for a moment's wait. */
record MemberTemplate(@Nullable Pod pod, @Nullable Verdict obstacle) {
    static MemberTemplate of(SandboxPool pool, Desired.Valid desired, @Nullable SnapshotView snapshot, Nodes nodes) {
        MemberTemplate template = of(pool, desired.plan(), snapshot, nodes);
        if (template.pod != null) {
            template.pod.getMetadata().getAnnotations().putAll(Ports.toAnnotations(desired.ports()));
        }
        return template;
    }

    private static MemberTemplate of(SandboxPool pool, PodPlan plan, @Nullable SnapshotView snapshot, Nodes nodes) {
        Map<String, String> labels = Map.of(Names.POOL_LABEL, pool.name());
        String name = plan.source().fromSnapshot();
        if (name == null) {
            return new MemberTemplate(plan.toPod("", labels, pool), null);
        }
        if (snapshot == null) {
            String wait = "There is no SandboxSnapshot " + name + " in this namespace; the pool fills once there is";
            return new MemberTemplate(null, Reason.WAITING_FOR_SNAPSHOT.because(wait));
        }
        // A deletion waits for as long as a pool names the snapshot, so the pool goes on with it.
        if (!(snapshot.isReady() && snapshot.isHeld())) {
            return new MemberTemplate(null, snapshot.obstacle().orElse(null));
        }
        try {
            return new MemberTemplate(plan.toRestoredPod(snapshot.snapshot(), nodes, "", labels, pool), null);
        } catch (InvalidSpecException e) {
            return new MemberTemplate(null, Verdict.ofRefusal(e));
        }
    }

    /** Whether the member was restored from an earlier snapshot of the same name. */
    boolean hasReplacedSnapshotOf(Member member) {
        String key = Names.RESTORE_UID_ANNOTATION;
        return pod != null
                && !new PodView(pod).annotation(key).equals(member.pod().annotation(key));
    }
}
