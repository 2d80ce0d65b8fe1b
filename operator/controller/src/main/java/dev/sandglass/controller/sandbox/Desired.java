package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.ClaimTemplate;
import dev.sandglass.api.sandbox.From;
import dev.sandglass.api.sandbox.PodLostPolicy;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.sandbox.SaveOnce;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.sandbox.UpdatePolicy;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.network.Ports;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Verdict;
import dev.sandglass.controller.volume.ClaimMounts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Sandbox's spec, checked once. */
sealed interface Desired {
    /**
     * A spec that can be applied.
     *
     * @param ports null for a lease that takes its pool's
     * @param saveOnStop as {@code none}, also allows a start without a save that cannot be restored
     * @param saveOnce null unless it counts for the present stop
     * @param usedSaveOnce the id of a saveOnce that no longer counts
     */
    record Valid(
            boolean isLease,
            PodPlan plan,
            @Nullable List<Port> ports,
            List<ClaimTemplate> claims,
            State state,
            SaveOnStop saveOnStop,
            @Nullable SaveOnStop saveOnce,
            @Nullable String usedSaveOnce,
            boolean recreates,
            boolean inPlace,
            boolean failsOnPodLoss,
            @Nullable Duration startTimeout,
            @Nullable Duration ttl,
            @Nullable Duration deleteAfterFinished)
            implements Desired {
        /** What the present stop saves. */
        SaveOnStop save() {
            return saveOnce == null ? saveOnStop : saveOnce;
        }

        /** The edit that makes it save nothing. */
        String noSave() {
            return saveOnce == null ? "saveOnStop: none" : "saveOnce.type: none";
        }
    }

    record Invalid(boolean isLease, Verdict verdict) implements Desired {}

    boolean isLease();

    default boolean stops() {
        return this instanceof Valid valid && valid.state() == State.STOPPED;
    }

    default Optional<ClockEdits> clockOf(PodView pod) {
        return this instanceof Valid valid ? Optional.of(new ClockEdits(valid, pod)) : Optional.empty();
    }

    /** Empty while that cannot be told. The pod must be the Sandbox's own. */
    default Optional<List<Port>> portsWith(Optional<PodView> pod) {
        return this instanceof Valid valid
                ? Optional.ofNullable(valid.ports()).or(() -> pod.map(Ports::of))
                : Optional.empty();
    }

    default Optional<Verdict> problem() {
        return this instanceof Invalid invalid ? Optional.of(invalid.verdict()) : Optional.empty();
    }

    /** Whether that start was made from this spec. */
    default boolean describes(SandboxState.Start start) {
        return this instanceof Valid valid
                && (isLease() || valid.plan().revision().equals(start.revision()));
    }

    /** What that start asked of its node, if this spec tells. A lease's never does, but its pool has checked. */
    default @Nullable RuntimeRequest requestOf(SandboxState.Start start) {
        return this instanceof Valid valid && !isLease() && describes(start)
                ? valid.plan().request()
                : null;
    }

    static Desired of(Sandbox sandbox, Instant now) {
        boolean isLease = Leases.isLease(sandbox);
        try {
            SandboxSpec spec = sandbox.readSpec();
            String pool = spec.fromPool();
            if (spec.from() != null
                    && Stream.of(spec.fromSnapshot(), pool, spec.fromSandbox())
                                    .filter(Objects::nonNull)
                                    .count()
                            != 1) {
                throw new InvalidSpecException("spec.from " + From.MESSAGE);
            }
            if (spec.fromSandbox() != null && spec.fromSandbox().equals(sandbox.name())) {
                throw new InvalidSpecException(
                        "spec.from.sandbox names this Sandbox itself; create it again under another name");
            }
            State state = Objects.requireNonNullElse(spec.state(), State.RUNNING);
            SaveOnce once = Objects.requireNonNullElse(spec.saveOnce(), new SaveOnce(null, null));
            boolean used = state != State.STOPPED
                    || Objects.equals(
                            once.id(), StoredState.lifecycleOf(sandbox).usedSaveOnce());
            return new Valid(
                    isLease,
                    pool == null ? PodPlan.of(spec, now) : Leases.check(spec, pool, now),
                    isLease && spec.ports() == null ? null : Ports.check(spec.ports()),
                    ClaimMounts.check(spec.volumeClaimTemplates()),
                    state,
                    Objects.requireNonNullElse(spec.saveOnStop(), SaveOnStop.FILESYSTEM),
                    used ? null : once.type(),
                    used ? once.id() : null,
                    spec.updatePolicy() == UpdatePolicy.RECREATE,
                    spec.updatePolicy() == UpdatePolicy.IN_PLACE,
                    pool != null || spec.onPodLost() == PodLostPolicy.FAIL,
                    Lifetimes.limit("spec.startTimeout", spec.startTimeout()),
                    Lifetimes.limit("spec.ttl", spec.ttl()),
                    Lifetimes.length("spec.deleteAfterFinished", spec.deleteAfterFinished()));
        } catch (InvalidValueException | InvalidSpecException e) {
            return new Invalid(isLease, Verdict.ofRefusal(e));
        }
    }
}
