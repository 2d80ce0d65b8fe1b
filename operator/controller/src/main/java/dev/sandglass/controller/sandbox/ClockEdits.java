package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.controller.pod.PodClock;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pool.Member;
import dev.sandglass.controller.sandbox.SandboxState.Transition;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Carries a spec's clock to its running pod, and tells how far the node has come with it. */
record ClockEdits(Desired.Valid desired, PodView pod) {
    private static final Verdict WAITING = Reason.WAITING_FOR_CLOCK.because("Waiting for the node to change the clock");

    /** Empty if the pod asks for the spec's clock, as far as that may change while it runs. */
    Optional<Transition> edit(SandboxState state) {
        Map<String, @Nullable String> patch = patch();
        return patch.isEmpty()
                ? Optional.empty()
                : Optional.of(state.take(new Decision.EditClock(pod, patch), WAITING));
    }

    /** Why the guest does not have the clock yet, apart from any steps. */
    Optional<Verdict> obstacle() {
        PodClock clock = new PodClock(pod);
        if (patch().isEmpty() && clock.isAnswered()) {
            return clock.refusal();
        }
        return Optional.of(
                pod.stateProblem().map(problem -> WAITING.and(": " + problem)).orElse(WAITING));
    }

    /** Empty once all of the advance has been skipped, and the guest has had its time for the last step. */
    Optional<Verdict> progress(@Nullable AppliedClock applied) {
        Duration total = asked().effectiveSteering().advance();
        if (applied == null
                || applied.follow() != null
                || isStartAway()
                || (applied.hasAdvanced(total) && !new PodClock(pod).isStepping())) {
            return Optional.empty();
        }
        Duration done = Durations.ofSeconds(Objects.requireNonNullElse(applied.advancedSeconds(), BigDecimal.ZERO));
        return Optional.of(
                Reason.ADVANCING.because("Advanced by " + Durations.format(done) + " of " + Durations.format(total)));
    }

    /** That of the spec, if the pod differs from it in nothing but what has been, or is being, changed in place. */
    @Nullable
    String revision(@Nullable String known, Instant now) {
        PodClock clock = new PodClock(pod);
        if (desired.isLease() || !(desired.inPlace() || clock.wasEdited())) {
            return known;
        }
        boolean isSamePod = PodClock.parse(clock.firstAnnotations(), now)
                .filter(first -> desired.plan().revisionWith(first.options()).equals(pod.revision()))
                .isPresent();
        boolean hasOptions = optionsIn(wanted()).equals(optionsIn(ClockAnnotations.write(asked())));
        boolean wasSet = !optionsIn(clock.annotations()).equals(optionsIn(clock.firstAnnotations()));
        return isSamePod && hasOptions ? desired.plan().revision() : pod.revision() + (wasSet ? "-set" : "");
    }

    /** Whether the pod would have to join or leave a SandboxClock, and may not while it runs. Then no option acts on it. */
    private boolean isStartAway() {
        return !desired.isLease()
                && !desired.inPlace()
                && new PodClock(pod).refusal().isEmpty()
                && !asked().follows().equals(pod.annotation(Names.CLOCK_FOLLOW_ANNOTATION));
    }

    private ClockRequest asked() {
        return desired.plan().request().clock();
    }

    private Map<String, @Nullable String> patch() {
        return new PodClock(pod).patchTo(wanted());
    }

    private Map<String, String> wanted() {
        PodClock clock = new PodClock(pod);
        Map<String, String> present = clock.annotations();
        if (isStartAway()) {
            return present;
        }
        Map<String, String> spec = ClockAnnotations.write(asked());
        Map<String, String> wanted = desired.isLease() ? ofLease(clock, spec) : ofOwnPod(clock, spec);

        if (present.containsKey(Names.CLOCK_IN_PLACE_ANNOTATION)
                || !optionsIn(wanted).equals(optionsIn(present))) {
            wanted.put(Names.CLOCK_IN_PLACE_ANNOTATION, "true");
        }
        // A clock that has been steered stays one, and stays in the status, when its options go.
        if (!wanted.containsKey(Names.CLOCK_FOLLOW_ANNOTATION)
                && (present.containsKey(Names.CLOCK_RATE_ANNOTATION) || !wanted.equals(present))) {
            wanted.putIfAbsent(Names.CLOCK_RATE_ANNOTATION, Rate.REAL_TIME.text());
        }
        return wanted;
    }

    private Map<String, String> ofOwnPod(PodClock clock, Map<String, String> spec) {
        Map<String, String> wanted = clock.annotations();
        replace(wanted, ClockAnnotations.STEERING, spec);
        // A refused set is taken back even if the policy is taken back with it.
        boolean isTakenBack =
                clock.refusal().isPresent() && optionsIn(spec).equals(optionsIn(clock.firstAnnotations()));
        if (desired.inPlace() || isTakenBack) {
            replace(wanted, ClockAnnotations.OPTIONS, spec);
        }
        if (wanted.containsKey(Names.CLOCK_FOLLOW_ANNOTATION)) {
            wanted.keySet().removeAll(ClockAnnotations.STEERING);
            wanted.remove(Names.CLOCK_ON_RESTORE_ANNOTATION);
        }
        return wanted;
    }

    /** What a lease does not say stays as its pool has it. */
    private Map<String, String> ofLease(PodClock clock, Map<String, String> spec) {
        Map<String, String> wanted = clock.firstAnnotations();
        ClockSpec written =
                Objects.requireNonNullElse(desired.plan().source().clock(), new ClockSpec(null, null, null));
        if (written.follow() != null) {
            wanted.keySet().retainAll(List.of(Names.CLOCK_TIME_ZONE_ANNOTATION));
        } else if (written.offset() != null || written.start() != null) {
            wanted.keySet()
                    .removeAll(List.of(
                            Names.CLOCK_OFFSET_ANNOTATION,
                            Names.CLOCK_START_ANNOTATION,
                            Names.CLOCK_FOLLOW_ANNOTATION));
            wanted.put(Names.CLOCK_RESET_ANNOTATION, Member.RESET_WHEN_LEASED);
        }
        // Removing its own reset must not make that of the hand-over new again.
        wanted.computeIfPresent(Names.CLOCK_RESET_ANNOTATION, clock.annotations()::getOrDefault);
        spec.forEach((key, value) -> {
            boolean isDefault = (key.equals(Names.CLOCK_PAUSE_ANNOTATION) && written.pause() == null)
                    || (key.equals(Names.CLOCK_RATE_ANNOTATION) && written.rate() == null);
            if (!isDefault) {
                wanted.put(key, value);
            }
        });
        return wanted;
    }

    private static void replace(Map<String, String> annotations, List<String> keys, Map<String, String> from) {
        keys.forEach(key -> annotations.compute(key, (any, old) -> from.get(key)));
    }

    private static Map<String, String> optionsIn(Map<String, String> annotations) {
        Map<String, String> options = new TreeMap<>(annotations);
        options.keySet().retainAll(ClockAnnotations.OPTIONS);
        return options;
    }
}
