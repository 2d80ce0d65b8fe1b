package dev.sandglass.api.clock;

import java.time.Duration;
import java.time.Instant;

/** Where a guest's wall clock begins. */
public sealed interface WallClock {
    /** The date at which a guest begins at that real instant. */
    default Instant dateAt(Instant now) {
        return this instanceof Start start
                ? start.at()
                : this instanceof Offset offset ? now.plus(offset.fromNode()) : now;
    }

    /** The node's own time. */
    record Node() implements WallClock {}

    /** The node's time, shifted. */
    record Offset(Duration fromNode) implements WallClock {}

    /** A date, reached at the moment when the sandbox's runtime starts. */
    record Start(Instant at) implements WallClock {}

    /** Wherever the SandboxClock of that name is, in the sandbox's namespace. Only that clock knows the date. */
    record Shared(String clock) implements WallClock {}
}
