package dev.sandglass.api.spec;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What ttl and the other limits in real time mean, for every resource. Null is no limit, and no deadline. */
public final class Lifetimes {
    private Lifetimes() {}

    /** As {@link #length}, but not 0. Elsewhere that often means no limit, and here it would end things at once. */
    public static @Nullable Duration limit(String field, @Nullable String text) {
        Duration limit = length(field, text);
        if (text != null && Duration.ZERO.equals(limit)) {
            throw refused(new InvalidValueException(
                    field, text, "leaves no time", "write a length such as 30m, or remove it"));
        }
        return limit;
    }

    /** Throws {@link InvalidSpecException} if the text is no length of time. */
    public static @Nullable Duration length(String field, @Nullable String text) {
        try {
            Duration length = text == null ? null : Durations.parse(field, text);
            if (text != null && length != null && length.isNegative()) {
                throw new InvalidValueException(field, text, "is negative", "write a length such as 30m");
            }
            return length;
        } catch (InvalidValueException e) {
            throw refused(e);
        }
    }

    private static InvalidSpecException refused(InvalidValueException value) {
        return new InvalidSpecException(Objects.toString(value.getMessage()));
    }

    /** The renewal that the resource's annotation asks for, which is the known one unless the value is new. */
    public static @Nullable Renewal renewal(HasMetadata resource, @Nullable Renewal known, Instant now) {
        String id = renewalId(resource);
        return id == null || (known != null && id.equals(known.id())) ? known : new Renewal(id, text(now));
    }

    public static @Nullable String renewalId(HasMetadata resource) {
        return resource.getMetadata().getAnnotations().get(Names.RENEWAL_ANNOTATION);
    }

    /** When a ttl runs out: it counts from its beginning, or from a later renewal. */
    public static @Nullable Instant expiry(@Nullable Instant begun, @Nullable Renewal renewal, @Nullable Duration ttl) {
        Instant renewed = renewal == null ? null : instant(renewal.at());
        return after(begun != null && renewed != null && renewed.isAfter(begun) ? renewed : begun, ttl);
    }

    public static @Nullable Instant after(@Nullable Instant since, @Nullable Duration length) {
        return since == null || length == null
                ? null
                : since.truncatedTo(ChronoUnit.MILLIS).plus(length);
    }

    /** Null if there is no deadline among them. */
    public static @Nullable Instant earliest(Stream<@Nullable Instant> deadlines) {
        return deadlines.filter(Objects::nonNull).min(Comparator.naturalOrder()).orElse(null);
    }

    public static boolean isOver(@Nullable Instant deadline, Instant now) {
        return deadline != null && !deadline.isAfter(now);
    }

    /** What to set a timer to. Timers count whole milliseconds, and must not fire before the deadline. */
    public static @Nullable Duration waitUntil(@Nullable Instant deadline, Instant now) {
        if (deadline == null) {
            return null;
        }
        return isOver(deadline, now)
                ? Duration.ZERO
                : Duration.between(now, deadline).plusMillis(1);
    }

    /** For a status. It is finer than a condition's time, or each lifetime would end up to a second early. */
    public static @Nullable String timestamp(@Nullable Instant instant) {
        return instant == null ? null : text(instant);
    }

    public static @Nullable Instant instant(@Nullable String timestamp) {
        return timestamp == null ? null : Instant.parse(timestamp);
    }

    private static String text(Instant instant) {
        return instant.truncatedTo(ChronoUnit.MILLIS).toString();
    }
}
