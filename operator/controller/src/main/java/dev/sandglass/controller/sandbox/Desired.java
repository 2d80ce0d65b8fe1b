package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.InvalidClockException;
import dev.sandglass.api.sandbox.PodLostPolicy;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.pod.Blueprint;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Objects;

/** A Sandbox's spec, checked once. */
sealed interface Desired {
    record Valid(Blueprint blueprint, UpdatePolicy updatePolicy, PodLostPolicy onPodLost) implements Desired {}

    record Invalid(Verdict verdict) implements Desired {}

    static Desired of(Sandbox sandbox, Instant now) {
        try {
            SandboxSpec spec = sandbox.readSpec();
            return new Valid(
                    Blueprint.of(spec, now),
                    Objects.requireNonNullElse(spec.updatePolicy(), UpdatePolicy.ON_NEXT_START),
                    Objects.requireNonNullElse(spec.onPodLost(), PodLostPolicy.REPLACE));
        } catch (InvalidClockException e) {
            return new Invalid(Reason.INVALID_CLOCK.because(Objects.toString(e.getMessage())));
        } catch (InvalidSpecException e) {
            return new Invalid(Reason.INVALID_SPEC.because(Objects.toString(e.getMessage())));
        }
    }
}
