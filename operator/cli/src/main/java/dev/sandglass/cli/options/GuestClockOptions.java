package dev.sandglass.cli.options;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.client.internal.draft.SandboxDraft;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a new sandbox, or a pool's members, a clock. */
public final class GuestClockOptions {
    @Option(
            names = "--clock-offset",
            paramLabel = "DURATION",
            description = "The guest's distance from the node's clock, such as -400d, +1h30m or -2592000.")
    private @Nullable String offset;

    @Option(
            names = "--clock-start",
            paramLabel = "DATE",
            description = "The guest's date at its start, such as 2025-03-01T00:00:00Z.")
    private @Nullable String start;

    @Option(
            names = "--clock-pause",
            paramLabel = "MODE",
            completionCandidates = CompletionCandidates.PauseModes.class,
            description = "What the guest's clocks do during a pause: freeze or continue.")
    private @Nullable String pause;

    @Option(
            names = "--clock-rate",
            paramLabel = "RATE",
            description = "How many seconds pass for the guest in a real one, from 0 to 86400.")
    private @Nullable String rate;

    @Option(
            names = "--clock-continue",
            description = "Makes a restore, or a start after a stop, go on from the date of the capture.")
    private boolean continues;

    @Option(
            names = "--clock-time-zone",
            paramLabel = "ZONE",
            description = "The guest's time zone, such as Europe/Berlin. --clock-start may then be a local time.")
    private @Nullable String timeZone;

    @Option(
            names = "--clock-follow",
            paramLabel = "CLOCK",
            converter = ResourceName.ClockName.class,
            description = "Follows this shared clock, in place of the other clock options.")
    private @Nullable String follow;

    boolean actsAtStart() {
        return timeZone != null || continues;
    }

    public SandboxDraft applyTo(SandboxDraft draft) {
        String onRestore = continues ? "Continue" : null;
        return draft.withClock(
                new ClockParser("--clock-"),
                new ClockSpec(offset, start, pause, rate, null, null, null, null, onRestore, timeZone, follow));
    }
}
