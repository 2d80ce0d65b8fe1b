package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sandglass.api.clock.AppliedClock;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The facts about a capture whose data has been stored. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Captured(
        String capturedAt,
        String guestTime,
        String storage,
        long sizeBytes,
        String digest,
        EngineInfo engine,
        @Nullable AppliedClock clock) {
    /** The storage from which only the capturing node restores. */
    public static final String ON_NODE = "Node";

    /** The storage from which any node restores. */
    public static final String IN_BUCKET = "Bucket";

    boolean isComplete() {
        return Stream.of(capturedAt, guestTime, storage, digest, engine).allMatch(Objects::nonNull);
    }
}
