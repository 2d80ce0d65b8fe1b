package dev.sandglass.controller.sandbox;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidClockException;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.spec.InvalidSpecException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Sandbox's limits in real time. Null is no limit. */
record Lifetimes(
        @Nullable Duration startTimeout,
        @Nullable Duration ttl,
        @Nullable Duration deleteAfterFinished) {
    /** Throws {@link InvalidSpecException} if one is refused. */
    static Lifetimes of(SandboxSpec spec) {
        try {
            return new Lifetimes(
                    limit("spec.startTimeout", spec.startTimeout()),
                    limit("spec.ttl", spec.ttl()),
                    length("spec.deleteAfterFinished", spec.deleteAfterFinished()));
        } catch (InvalidClockException e) {
            throw new InvalidSpecException(Objects.toString(e.getMessage()));
        }
    }

    /** A Sandbox that is asked to stop waits for its save, and no longer for its start. */
    Lifetimes in(State state) {
        return state == State.STOPPED ? new Lifetimes(null, ttl, deleteAfterFinished) : this;
    }

    // Elsewhere 0 often means no limit, and here it would end the sandbox at once.
    private static @Nullable Duration limit(String field, @Nullable String text) {
        Duration limit = length(field, text);
        if (text != null && Duration.ZERO.equals(limit)) {
            throw new InvalidClockException(field, text, "leaves no time", "write a length such as 30m, or remove it");
        }
        return limit;
    }

    private static @Nullable Duration length(String field, @Nullable String text) {
        if (text == null) {
            return null;
        }
        Duration length = Durations.parse(field, text);
        if (length.isNegative()) {
            throw new InvalidClockException(field, text, "is negative", "write a length such as 30m");
        }
        return length;
    }
}
