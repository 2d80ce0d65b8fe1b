package dev.sandglass.client;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.SandboxDraft;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What sandbox to create. It is immutable: each method returns another request. */
public final class SandboxRequest {
    private final SandboxDraft draft;
    private final @Nullable String offset;
    private final @Nullable String start;
    private final @Nullable String pause;

    private SandboxRequest(
            SandboxDraft draft, @Nullable String offset, @Nullable String start, @Nullable String pause) {
        this.draft = draft;
        this.offset = offset;
        this.start = start;
        this.pause = pause;
    }

    /** One container of this image. Its stdin is held open, so that a shell or an interpreter stays up. */
    public static SandboxRequest fromImage(String image) {
        return new SandboxRequest(SandboxDraft.ofImage(Objects.requireNonNull(image, "image")), null, null, null);
    }

    /** A restore of the SandboxSnapshot of this name. The snapshot passes on no clock. */
    public static SandboxRequest fromSnapshot(String snapshot) {
        return new SandboxRequest(SandboxDraft.from(Kind.SNAPSHOT, snapshot), null, null, null);
    }

    /** Without a name, each sandbox gets a new one. */
    public SandboxRequest name(String name) {
        return with(draft.named(name));
    }

    /**
     * Sets the guest's distance from its node's clock.
     *
     * @throws IllegalArgumentException beyond 146 years, before 1970, or beside a start
     */
    public SandboxRequest clockOffset(Duration fromNode) {
        return withClock(Durations.toSeconds(fromNode).toPlainString(), start, pause);
    }

    /**
     * Sets the guest's date at each start of the sandbox.
     *
     * @throws IllegalArgumentException outside the years 1970 to 2116, or beside an offset
     */
    public SandboxRequest clockStart(Instant date) {
        return withClock(offset, date.toString(), pause);
    }

    /** Sets what the guest's clocks do during a pause. With an offset or a start, the default is to freeze. */
    public SandboxRequest clockPause(PauseMode mode) {
        return withClock(offset, start, mode.text());
    }

    /** Replaces the image's entrypoint and arguments. The sandbox ends when this command does. */
    public SandboxRequest command(String... command) {
        return with(draft.withCommand(List.of(command)));
    }

    /** Sets an environment variable. */
    public SandboxRequest env(String name, String value) {
        return with(draft.withEnv(Objects.requireNonNull(name, "name"), value));
    }

    /** Leaves the guest only its loopback interface. */
    public SandboxRequest withoutNetwork() {
        return with(draft.withoutNetwork());
    }

    SandboxDraft toDraft() {
        return draft;
    }

    @Override
    public String toString() {
        return "SandboxRequest" + draft.spec().without("env");
    }

    private SandboxRequest with(SandboxDraft newDraft) {
        return new SandboxRequest(newDraft, offset, start, pause);
    }

    private SandboxRequest withClock(@Nullable String newOffset, @Nullable String newStart, @Nullable String newPause) {
        try {
            SandboxDraft clocked = new ClockParser("clock ")
                    .parse(newOffset, newStart, newPause, Instant.now())
                    .map(draft::withClock)
                    .orElse(draft);
            return new SandboxRequest(clocked, newOffset, newStart, newPause);
        } catch (InvalidValueException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
