package dev.sandglass.controller.status;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.spec.Cause;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one thing to tell a user about a resource now: a reason, and a message with the cause and the way out. */
public record Verdict(Reason reason, String message) {
    private static final int MAX_LENGTH = 1024;

    public Verdict {
        // Messages quote others' errors, of any length. A cut through a surrogate pair would not be stored as sent.
        if (message.codePointCount(0, message.length()) > MAX_LENGTH) {
            message = message.substring(0, message.offsetByCodePoints(0, MAX_LENGTH - 3)) + "...";
        }
    }

    /** The verdict that these conditions were made from. */
    public static Optional<Verdict> in(List<Condition> conditions) {
        return in(conditions, Conditions.READY);
    }

    /** The verdict in the condition of that type; empty if it has none. */
    public static Optional<Verdict> in(List<Condition> conditions, String type) {
        return conditions.stream()
                .filter(condition -> type.equals(condition.getType()))
                .flatMap(condition -> of(new Cause(condition.getReason(), condition.getMessage())).stream())
                .findFirst();
    }

    /** Empty for none, and for a reason that only another version knows. */
    public static Optional<Verdict> of(@Nullable Cause cause) {
        return Optional.ofNullable(cause)
                .flatMap(kept ->
                        Reason.of(kept.reason()).map(reason -> reason.because(Objects.toString(kept.message(), ""))));
    }

    public static Verdict ofRefusal(RuntimeException invalid) {
        Reason reason = invalid instanceof InvalidValueException ? Reason.INVALID_CLOCK : Reason.INVALID_SPEC;
        return reason.because(Objects.toString(invalid.getMessage()));
    }

    /** Whether these conditions were made from a verdict with that reason. */
    public static boolean tells(List<Condition> conditions, Reason reason) {
        return in(conditions).map(Verdict::reason).equals(Optional.of(reason));
    }

    /** Whether the resource has failed, or needs an edit. */
    public boolean stalls() {
        return reason.kind() == Reason.Kind.STALLED;
    }

    public Cause toCause() {
        return new Cause(reason.text(), message);
    }

    public Verdict and(String more) {
        return reason.because(message + more);
    }

    /** A node's failure. It gets the fallback for its reason if that is unknown, or is not one of a failure. */
    public static Verdict of(NodeReport.Failure failure, Reason fallback) {
        return Reason.of(failure.reason())
                .filter(reason -> reason.kind() == Reason.Kind.STALLED)
                .orElse(fallback)
                .because(Objects.toString(failure.message(), "The node gave no cause"));
    }
}
