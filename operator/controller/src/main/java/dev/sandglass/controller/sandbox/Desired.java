package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.InvalidClockException;
import dev.sandglass.api.sandbox.From;
import dev.sandglass.api.sandbox.PodLostPolicy;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.pod.Blueprint;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Objects;

/** A Sandbox's spec, checked once. */
sealed interface Desired {
    record Valid(
            Blueprint blueprint,
            State state,
            SaveOnStop saveOnStop,
            UpdatePolicy updatePolicy,
            PodLostPolicy onPodLost,
            Lifetimes lifetimes)
            implements Desired {}

    record Invalid(Verdict verdict) implements Desired {}

    static Desired of(Sandbox sandbox, Instant now) {
        try {
            SandboxSpec spec = sandbox.readSpec();
            String pool = spec.fromPool();
            if (spec.from() != null && (spec.fromSnapshot() == null) == (pool == null)) {
                throw new InvalidSpecException("spec.from " + From.MESSAGE);
            }
            return new Valid(
                    pool == null ? Blueprint.of(spec, now) : Leases.check(spec, pool),
                    Objects.requireNonNullElse(spec.state(), State.RUNNING),
                    Objects.requireNonNullElse(spec.saveOnStop(), SaveOnStop.FILESYSTEM),
                    Objects.requireNonNullElse(spec.updatePolicy(), UpdatePolicy.ON_NEXT_START),
                    pool == null
                            ? Objects.requireNonNullElse(spec.onPodLost(), PodLostPolicy.REPLACE)
                            : PodLostPolicy.FAIL,
                    Lifetimes.of(spec));
        } catch (InvalidClockException e) {
            return new Invalid(Reason.INVALID_CLOCK.because(Objects.toString(e.getMessage())));
        } catch (InvalidSpecException e) {
            return new Invalid(Reason.INVALID_SPEC.because(Objects.toString(e.getMessage())));
        }
    }
}
