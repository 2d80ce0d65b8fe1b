package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.Format2024;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Struct.Value;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the dates in a saved kernel: those that must move when it is restored with another clock. */
final class WallTimes implements Visitor {
    private static final int MAX_TIMES = 500_000;
    private static final String TIMEKEEPER = "kernel.Timekeeper";
    private static final String TASK = "kernel.Task";
    private static final String SLEEP = "linux.clockNanosleepRestartBlock";
    private static final String TIMERFD = "timerfd.TimerFileDescription";
    private static final String POSIX_TIMER = "kernel.IntervalTimer";
    private static final Set<String> TIMER_FIELDS = Set.of("clock", "setting.Enabled", "setting.Next.ns");
    private static final Map<String, Set<String>> FIELDS = Map.ofEntries(
            Map.entry(TIMEKEEPER, Set.of("realtimeClock", "saveRealtime", "bootTime.ns")),
            Map.entry(TASK, Set.of("startTime.ns")),
            Map.entry(SLEEP, Set.of("c", "end.ns")),
            Map.entry(TIMERFD, Set.of("clock")),
            Map.entry(POSIX_TIMER, Set.of("clock")),
            Map.entry(Format2024.TIMER, TIMER_FIELDS),
            Map.entry("ktime.SampledTimer", TIMER_FIELDS));

    /** The end of a sleep or a timer. It is a date only if its clock turns out to be the wall clock. */
    private record Expiry(long clock, Value time) {}

    private final List<Value> dates = new ArrayList<>();
    private final List<Expiry> expiries = new ArrayList<>();
    private OptionalLong wallClock = OptionalLong.empty();
    private long savedAt;

    /**
     * Releases that note a timer's clock beside it run a relative one on the monotonic clock, as Linux does. What is left
     * on the wall clock waits for a date, which must stay. In the others the two kinds look alike.
     */
    private boolean wallTimersAreAbsolute;

    @Override
    public Map<String, Set<String>> fields() {
        return FIELDS;
    }

    /** The dates, once the walk is over. */
    Stream<Value> dates() {
        Stream<Value> wallExpiries = expiries.stream()
                .filter(expiry -> !wallTimersAreAbsolute && wallClock.equals(OptionalLong.of(expiry.clock())))
                .map(Expiry::time);
        return Stream.concat(dates.stream(), wallExpiries).filter(Value::signed); // A zero time was never set.
    }

    /** The guest's date in nanoseconds when it was saved, once the walk is over. */
    long savedAt() {
        return savedAt;
    }

    @Override
    public void visit(Struct struct) throws IOException {
        switch (struct.type()) {
            case TIMEKEEPER -> {
                if (wallClock.isPresent()) {
                    throw new StateFileException("it holds two timekeepers");
                }
                wallClock = OptionalLong.of(field(struct, "realtimeClock").number());
                Value saved = time(struct, "saveRealtime");
                savedAt = saved.number();
                dates.add(saved);
                dates.add(time(struct, "bootTime.ns"));
            }
            case TASK -> dates.add(time(struct, "startTime.ns"));
            case TIMERFD, POSIX_TIMER -> wallTimersAreAbsolute |= struct.has("clock");
            case SLEEP -> expiries.add(new Expiry(field(struct, "c").number(), time(struct, "end.ns")));
            default -> {
                // A clock that is no pointer is not the timekeeper's.
                Value clock = struct.fields().get("clock");
                if (field(struct, "setting.Enabled").number() != 0 && clock != null) {
                    expiries.add(new Expiry(clock.number(), time(struct, "setting.Next.ns")));
                }
            }
        }
        if (dates.size() + expiries.size() > MAX_TIMES) {
            throw new StateFileException("it holds more than " + MAX_TIMES + " tasks and timers");
        }
    }

    private static Value time(Struct struct, String path) throws StateFileException {
        Value value = field(struct, path);
        if (!value.signed() && value.number() != 0) {
            throw new StateFileException(struct.type() + "." + path + " is not a time");
        }
        return value;
    }

    private static Value field(Struct struct, String path) throws StateFileException {
        Value value = struct.fields().get(path);
        if (value == null) {
            throw new StateFileException(
                    struct.type() + " has no " + path + ", so this release keeps time in an unknown way");
        }
        return value;
    }
}
