package dev.sandglass.controller.pod;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a pod asks of its clock, what it asked when it was made, and what its node has answered. */
public record PodClock(PodView pod) {
    /** On a pod whose clock has been edited: its clock's annotations before the first edit, as JSON. */
    private static final String FIRST_ANNOTATION = PodPlan.ANNOTATION_PREFIX + "first-clock";

    private record First(Map<String, String> annotations) {}

    public Map<String, String> annotations() {
        return ClockAnnotations.among(pod.pod().getMetadata().getAnnotations());
    }

    public boolean wasEdited() {
        return pod.annotation(FIRST_ANNOTATION).isPresent();
    }

    public Map<String, String> firstAnnotations() {
        return Specs.readLeniently(pod.annotation(FIRST_ANNOTATION).orElse(null), First.class)
                .map(First::annotations)
                .map(ClockAnnotations::among)
                .orElseGet(this::annotations);
    }

    /** Empty if someone has spoilt them. */
    public static Optional<ClockRequest> parse(Map<String, String> annotations, Instant now) {
        try {
            return Optional.of(ClockAnnotations.read(annotations, now));
        } catch (InvalidValueException e) {
            return Optional.empty();
        }
    }

    /** The merge patch of its annotations that makes it ask for that clock; empty if it does. */
    public Map<String, @Nullable String> patchTo(Map<String, String> wanted) {
        Map<String, String> present = annotations();
        Map<String, @Nullable String> patch = new TreeMap<>();
        if (!present.equals(wanted)) {
            present.keySet().forEach(key -> patch.put(key, null));
            patch.putAll(wanted);
            patch.put(
                    FIRST_ANNOTATION, Specs.write(new First(firstAnnotations())).toString());
        }
        return patch;
    }

    /** Whether the node has acted on the latest request, and not an earlier one. */
    public boolean isAnswered() {
        return Objects.equals(
                ClockAnnotations.idOf(annotations()),
                answer().map(NodeReport.ClockAnswer::id).orElse(null));
    }

    public boolean isStepping() {
        return answer().filter(NodeReport.ClockAnswer::stepping).isPresent();
    }

    public Optional<Verdict> refusal() {
        return answer().map(NodeReport.ClockAnswer::refusal)
                .map(failure -> Verdict.of(
                        failure,
                        NodeReport.Failure.WAITING_FOR_CLOCK.equals(failure.reason())
                                ? Reason.WAITING_FOR_CLOCK
                                : Reason.INVALID_CLOCK));
    }

    private Optional<NodeReport.ClockAnswer> answer() {
        return pod.report().map(NodeReport::clockAnswer);
    }
}
