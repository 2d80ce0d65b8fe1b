package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;

/** What to report about a Sandbox, and the one step to take next. */
record Decision(SandboxStatus status, Verdict verdict, Step step) {
    sealed interface Step {}

    /** Nothing to do until something changes. */
    record Rest() implements Step {}

    /** Look again then, since no watch will tell. */
    record Retry(Duration after) implements Step {}

    /** Is taken before the status is written, which then tells of the outcome. */
    record CreatePod(Pod pod) implements Step {}

    /** Is taken after the status is written, so that the deletion is never mistaken for a loss. */
    record DeletePod(PodView pod) implements Step {}
}
