package dev.sandglass.api.node;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a pod asks of the runtime, through its annotations.
 *
 * @param restoreFrom the name of the SandboxSnapshot to start from
 * @param restoreUid the UID which that snapshot must have
 */
public record RuntimeRequest(
        ClockRequest clock,
        boolean loopbackOnly,
        @Nullable String restoreFrom,
        @Nullable String restoreUid) {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?");
    private static final List<String> OPTIONS = List.of(
            Names.NETWORK_ANNOTATION,
            Names.STATE_ANNOTATION,
            Names.STATE_ID_ANNOTATION,
            Names.RESTORE_FROM_ANNOTATION,
            Names.RESTORE_UID_ANNOTATION);

    /** The request of a pod that starts from its images. */
    public RuntimeRequest(ClockRequest clock, boolean loopbackOnly) {
        this(clock, loopbackOnly, null, null);
    }

    /**
     * Reads a pod's annotations, and ignores those without the project's prefix.
     *
     * @throws InvalidValueException if one is unknown, or its value is refused
     */
    public static RuntimeRequest fromAnnotations(Map<String, String> annotations, Instant now) {
        new TreeMap<>(annotations).forEach(RuntimeRequest::requireKnown);
        ClockRequest clock = ClockAnnotations.read(annotations, now);
        String restoreFrom = name(annotations, Names.RESTORE_FROM_ANNOTATION);
        String restoreUid = name(annotations, Names.RESTORE_UID_ANNOTATION);
        if (restoreFrom == null && restoreUid != null) {
            throw new InvalidValueException(
                    "annotation " + Names.RESTORE_UID_ANNOTATION,
                    restoreUid,
                    "names no snapshot",
                    "add " + Names.RESTORE_FROM_ANNOTATION);
        }
        boolean loopbackOnly = isLoopbackOnly(annotations.getOrDefault(Names.NETWORK_ANNOTATION, "cluster"));
        return new RuntimeRequest(clock, loopbackOnly, restoreFrom, restoreUid);
    }

    /** The annotations that ask for this, each in one spelling, in order of name. */
    public Map<String, String> toAnnotations() {
        Map<String, String> annotations = ClockAnnotations.write(clock);
        if (loopbackOnly) {
            annotations.put(Names.NETWORK_ANNOTATION, "none");
        }
        if (restoreFrom != null) {
            annotations.put(Names.RESTORE_FROM_ANNOTATION, restoreFrom);
        }
        if (restoreUid != null) {
            annotations.put(Names.RESTORE_UID_ANNOTATION, restoreUid);
        }
        return annotations;
    }

    private static @Nullable String name(Map<String, String> annotations, String key) {
        String value = annotations.get(key);
        if (value != null && !NAME.matcher(value.strip()).matches()) {
            throw new InvalidValueException(
                    "annotation " + key,
                    value,
                    "cannot belong to a SandboxSnapshot",
                    "copy it from one in the pod's own namespace");
        }
        return value == null ? null : value.strip();
    }

    private static void requireKnown(String key, String value) {
        if (key.equals(Names.REPORT_ANNOTATION)) {
            if (value.length() > Reports.MAX_LENGTH) {
                throw new InvalidValueException(
                        "annotation " + key,
                        value,
                        "is longer than " + Reports.MAX_LENGTH + " characters",
                        "remove it, because the node writes it");
            }
        } else if (key.startsWith(Names.PREFIX) && !OPTIONS.contains(key) && !ClockAnnotations.ALL.contains(key)) {
            String known = String.join(", ", ClockAnnotations.ALL) + ", " + String.join(", ", OPTIONS);
            throw new InvalidValueException("annotation", key, "is unknown", "use " + known);
        }
    }

    private static boolean isLoopbackOnly(String network) {
        return switch (network.strip().toLowerCase(Locale.ROOT)) {
            case "none" -> true;
            case "cluster" -> false;
            default ->
                throw new InvalidValueException(
                        "annotation " + Names.NETWORK_ANNOTATION, network, "is not a network", "write none or cluster");
        };
    }
}
