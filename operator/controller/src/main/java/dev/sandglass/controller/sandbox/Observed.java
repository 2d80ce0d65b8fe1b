package dev.sandglass.controller.sandbox;

import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.Surroundings;
import dev.sandglass.controller.status.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster holds for a Sandbox.
 *
 * @param pod the pod with the Sandbox's name, whoever owns it
 * @param refusal why the API server has just refused to create that pod
 */
record Observed(
        @Nullable PodView pod,
        Surroundings surroundings,
        @Nullable Verdict refusal) {
    static Observed of(@Nullable PodView pod) {
        return new Observed(pod, Surroundings.NONE, null);
    }

    static Observed refused(Verdict refusal) {
        return new Observed(null, Surroundings.NONE, refusal);
    }
}
