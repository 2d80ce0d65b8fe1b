package dev.sandglass.api.node;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.clock.WallClock;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link ClockRequest} as a pod's annotations. */
public final class ClockAnnotations {
    /** Those that act at a start, or {@link #isInPlace in place}. */
    public static final List<String> OPTIONS = List.of(
            Names.CLOCK_OFFSET_ANNOTATION,
            Names.CLOCK_START_ANNOTATION,
            Names.CLOCK_PAUSE_ANNOTATION,
            Names.CLOCK_FOLLOW_ANNOTATION);

    /** Those that always act on the running sandbox. */
    public static final List<String> STEERING = List.of(
            Names.CLOCK_RATE_ANNOTATION,
            Names.CLOCK_ADVANCE_ANNOTATION,
            Names.CLOCK_STEP_ANNOTATION,
            Names.CLOCK_STEP_TIMEOUT_ANNOTATION,
            Names.CLOCK_RESET_ANNOTATION);

    private static final List<String> OTHERS = List.of(
            Names.CLOCK_ON_RESTORE_ANNOTATION, Names.CLOCK_TIME_ZONE_ANNOTATION, Names.CLOCK_IN_PLACE_ANNOTATION);

    static final List<String> ALL =
            Stream.of(OPTIONS, STEERING, OTHERS).flatMap(List::stream).toList();

    private ClockAnnotations() {}

    /** Throws {@link InvalidValueException} if a value is refused. */
    public static ClockRequest read(Map<String, String> annotations, Instant now) {
        String inPlace = annotations.getOrDefault(Names.CLOCK_IN_PLACE_ANNOTATION, "false");
        if (!inPlace.matches("(?i)\\s*(true|false)\\s*")) {
            throw new InvalidValueException(
                    "annotation " + Names.CLOCK_IN_PLACE_ANNOTATION,
                    inPlace,
                    "is unknown",
                    "write \"true\" or \"false\"");
        }
        ClockSpec written = new ClockSpec(
                annotations.get(Names.CLOCK_OFFSET_ANNOTATION),
                annotations.get(Names.CLOCK_START_ANNOTATION),
                annotations.get(Names.CLOCK_PAUSE_ANNOTATION),
                annotations.get(Names.CLOCK_RATE_ANNOTATION),
                annotations.get(Names.CLOCK_ADVANCE_ANNOTATION),
                annotations.get(Names.CLOCK_STEP_ANNOTATION),
                annotations.get(Names.CLOCK_STEP_TIMEOUT_ANNOTATION),
                annotations.get(Names.CLOCK_RESET_ANNOTATION),
                annotations.get(Names.CLOCK_ON_RESTORE_ANNOTATION),
                annotations.get(Names.CLOCK_TIME_ZONE_ANNOTATION),
                annotations.get(Names.CLOCK_FOLLOW_ANNOTATION));
        return new ClockParser("annotation " + Names.CLOCK_ANNOTATION_PREFIX).parse(written, now);
    }

    /** Each option in one spelling, in order of name. Any steering has a rate. */
    public static Map<String, String> write(ClockRequest clock) {
        Map<String, String> annotations = new TreeMap<>();
        ClockOptions options = clock.options();
        if (clock.wall() instanceof WallClock.Shared shared) {
            annotations.put(Names.CLOCK_FOLLOW_ANNOTATION, shared.clock());
        } else if (options != null) {
            if (options.wall() instanceof WallClock.Offset offset) {
                annotations.put(
                        Names.CLOCK_OFFSET_ANNOTATION,
                        Durations.toSeconds(offset.fromNode()).toPlainString());
            } else if (options.wall() instanceof WallClock.Start start) {
                annotations.put(Names.CLOCK_START_ANNOTATION, start.at().toString());
            }
            annotations.put(Names.CLOCK_PAUSE_ANNOTATION, options.pause().text());
        }
        if (clock.steering() != null) {
            write(clock.steering(), annotations);
        }
        if (clock.continues()) {
            annotations.put(Names.CLOCK_ON_RESTORE_ANNOTATION, "continue");
        }
        if (clock.timeZone() != null) {
            annotations.put(Names.CLOCK_TIME_ZONE_ANNOTATION, clock.timeZone().getId());
        }
        return annotations;
    }

    private static void write(Steering steering, Map<String, String> annotations) {
        annotations.put(Names.CLOCK_RATE_ANNOTATION, steering.rate().text());
        if (!steering.advance().isZero()) {
            annotations.put(Names.CLOCK_ADVANCE_ANNOTATION, Durations.format(steering.advance()));
        }
        if (steering.step() != null) {
            annotations.put(Names.CLOCK_STEP_ANNOTATION, Durations.format(steering.step()));
            annotations.put(Names.CLOCK_STEP_TIMEOUT_ANNOTATION, Durations.format(steering.stepTimeout()));
        }
        if (steering.reset() != null) {
            annotations.put(Names.CLOCK_RESET_ANNOTATION, steering.reset());
        }
    }

    /** The clock's among all annotations, in order of name. */
    public static Map<String, String> among(Map<String, String> annotations) {
        Map<String, String> own = new TreeMap<>(annotations);
        own.keySet().retainAll(ALL);
        return own;
    }

    public static boolean isInPlace(Map<String, String> annotations) {
        return Boolean.parseBoolean(
                annotations.getOrDefault(Names.CLOCK_IN_PLACE_ANNOTATION, "").strip());
    }

    /** Names what is asked of the running clock, for the node's {@link NodeReport.ClockAnswer}. Null if nothing is. */
    public static @Nullable String idOf(Map<String, String> annotations) {
        if (STEERING.stream().noneMatch(annotations::containsKey)
                && !annotations.containsKey(Names.CLOCK_IN_PLACE_ANNOTATION)) {
            return null;
        }
        return UUID.nameUUIDFromBytes(Reports.write(among(annotations)).getBytes(StandardCharsets.UTF_8))
                .toString();
    }
}
