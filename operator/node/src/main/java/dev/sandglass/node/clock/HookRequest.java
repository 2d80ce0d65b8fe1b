package dev.sandglass.node.clock;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.clock.WallClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of the hook, and notes for itself beside it: {@code struct noted_request} in {@code control.h}. It
 * holds totals, so an agent that takes over from another repeats nothing.
 *
 * @param advanced what advances have added to the date since its beginning
 * @param skipped what they have ever added to the monotonic clock
 * @param sets how often the date has been put back to a beginning
 * @param beginning the latest of those
 * @param anchor for a shared clock, the real instant at which it was at that beginning
 */
record HookRequest(
        Rate rate,
        Duration advanced,
        Duration skipped,
        long sets,
        WallClock beginning,
        @Nullable Instant anchor,
        Notes notes) {
    /** Before any. */
    static HookRequest none(@Nullable ClockOptions options) {
        Notes notes = new Notes(options, false, 0, Instant.EPOCH, false);
        return new HookRequest(Rate.REAL_TIME, Duration.ZERO, Duration.ZERO, 0, new WallClock.Node(), null, notes);
    }
    /**
     * What the hook does not read.
     *
     * @param options as the pod gives them
     * @param hasClock whether the pod has ever had any clock option
     * @param reset a digest of the latest reset, or 0
     * @param steppedAt when the guest's time for the latest step began
     * @param settling whether it has yet to finish its work after that step
     */
    record Notes(@Nullable ClockOptions options, boolean hasClock, long reset, Instant steppedAt, boolean settling) {
        Optional<ClockOptions> effectiveOptions() {
            return Optional.ofNullable(options == null && hasClock ? ClockOptions.DEFAULTS : options);
        }
    }

    static long digestOf(@Nullable String reset) {
        return reset == null
                ? 0
                : UUID.nameUUIDFromBytes(reset.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits();
    }

    /** The next one of a follower. What its clock has skipped since this one makes its timers fire; a set does not. */
    HookRequest on(SharedLine line) {
        Notes noted = new Notes(ClockOptions.following(line.clock()), true, digestOf(line.era()), Instant.EPOCH, false);
        boolean isSet = !noted.equals(notes);
        Duration added = line.advanced().minus(advanced);
        return new HookRequest(
                line.base().rate(),
                line.advanced(),
                isSet || added.isNegative() ? skipped : skipped.plus(added),
                isSet ? sets + 1 : sets,
                new WallClock.Start(line.base().date()),
                line.base().at(),
                noted);
    }

    /** The guest's date, if it is applied at that real instant and sets the clock. */
    Instant dateAt(Instant now) {
        return new Timeline(anchor == null ? now : anchor, beginning.dateAt(now), rate)
                .plus(advanced)
                .dateAt(now);
    }

    HookRequest afterStep(Duration step, Instant now) {
        Notes noted = new Notes(notes.options, notes.hasClock, notes.reset, now, true);
        return new HookRequest(rate, advanced.plus(step), skipped.plus(step), sets, beginning, anchor, noted);
    }

    HookRequest settled() {
        Notes noted = new Notes(notes.options, notes.hasClock, notes.reset, notes.steppedAt, false);
        return new HookRequest(rate, advanced, skipped, sets, beginning, anchor, noted);
    }

    void writeTo(ByteBuffer slot) {
        slot.putLong(rate.millionths())
                .putLong(advanced.toNanos())
                .putLong(skipped.toNanos())
                .putLong(sets);
        slot.putLong(Words.of(beginning.dateAt(Instant.EPOCH))).putLong(beginning instanceof WallClock.Start ? 0 : 1);
        slot.putLong(anchor == null ? 0 : Words.of(anchor));
        Words.putName(slot, ClockOptions.followedBy(notes.options).orElse(""));
        Words.putOptions(slot, notes.options);
        slot.putLong(notes.hasClock ? 1 : 0)
                .putLong(notes.reset)
                .putLong(Words.of(notes.steppedAt))
                .putLong(notes.settling ? 1 : 0);
    }

    static HookRequest readFrom(ByteBuffer slot) throws IOException {
        Rate rate = Words.rate(slot.getLong());
        Duration advanced = Words.length(slot.getLong());
        Duration skipped = Words.length(slot.getLong());
        long sets = slot.getLong();
        long setTo = slot.getLong();
        WallClock beginning = slot.getLong() == 0
                ? new WallClock.Start(Words.date(setTo))
                : new WallClock.Offset(Duration.ofNanos(setTo));
        long anchor = slot.getLong();
        String followed = Words.name(slot);
        ClockOptions options = Words.options(slot);
        Notes notes = new Notes(
                followed.isEmpty() ? options : ClockOptions.following(followed),
                slot.getLong() != 0,
                slot.getLong(),
                Words.date(slot.getLong()),
                slot.getLong() != 0);
        return new HookRequest(
                rate, advanced, skipped, sets, beginning, anchor == 0 ? null : Words.date(anchor), notes);
    }
}
