package dev.sandglass.node.snapshot;

import dev.sandglass.node.snapshot.ObjectGraphs.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the dates in a saved kernel: those that must move when it is restored with another clock. */
final class WallTimes implements ObjectGraphs.Visitor {
    private static final int MAX_TIMES = 500_000;
    private static final String TIMEKEEPER = "kernel.Timekeeper";
    private static final String TASK = "kernel.Task";
    private static final String SLEEP = "linux.clockNanosleepRestartBlock";
    private static final Set<String> TIMER_FIELDS = Set.of("clock", "setting.Enabled", "setting.Next.ns");
    private static final Map<String, Set<String>> FIELDS = Map.ofEntries(
            Map.entry(TIMEKEEPER, Set.of("realtimeClock", "saveRealtime", "bootTime.ns")),
            Map.entry(TASK, Set.of("startTime.ns")),
            Map.entry(SLEEP, Set.of("c", "end.ns")),
            Map.entry("time.Timer", TIMER_FIELDS), // its name in 2024
            Map.entry("ktime.SampledTimer", TIMER_FIELDS));

    /** The end of a sleep or a timer. It is a date only if its clock turns out to be the wall clock. */
    private record Expiry(long clock, Value time) {}

    private final List<Value> dates = new ArrayList<>();
    private final List<Expiry> expiries = new ArrayList<>();
    private OptionalLong wallClock = OptionalLong.empty();

    private WallTimes() {}

    /** The dates, in the order of the stream. */
    static List<Value> in(WireInput stream) throws IOException {
        WallTimes times = new WallTimes();
        ObjectGraphs graphs = new ObjectGraphs(stream, FIELDS, times);
        while (times.wallClock.isEmpty()) {
            if (stream.atEnd()) {
                throw new StateFileException("it holds no timekeeper");
            }
            graphs.readNext();
        }
        Stream<Value> wallExpiries = times.expiries.stream()
                .filter(expiry -> expiry.clock() == times.wallClock.getAsLong())
                .map(Expiry::time);
        return Stream.concat(times.dates.stream(), wallExpiries)
                .filter(Value::signed) // A zero time is one that was never set.
                .sorted(Comparator.comparingLong(Value::position))
                .toList();
    }

    @Override
    public void visit(String type, Map<String, Value> fields) throws IOException {
        switch (type) {
            case TIMEKEEPER -> {
                if (wallClock.isPresent()) {
                    throw new StateFileException("it holds two timekeepers");
                }
                wallClock = OptionalLong.of(field(type, fields, "realtimeClock").number());
                dates.add(time(type, fields, "saveRealtime"));
                dates.add(time(type, fields, "bootTime.ns"));
            }
            case TASK -> dates.add(time(type, fields, "startTime.ns"));
            case SLEEP -> expiries.add(new Expiry(field(type, fields, "c").number(), time(type, fields, "end.ns")));
            default -> {
                // A clock that is no pointer is not the timekeeper's.
                Value clock = fields.get("clock");
                if (field(type, fields, "setting.Enabled").number() != 0 && clock != null) {
                    expiries.add(new Expiry(clock.number(), time(type, fields, "setting.Next.ns")));
                }
            }
        }
        if (dates.size() + expiries.size() > MAX_TIMES) {
            throw new StateFileException("it holds more than " + MAX_TIMES + " tasks and timers");
        }
    }

    private static Value time(String type, Map<String, Value> fields, String path) throws StateFileException {
        Value value = field(type, fields, path);
        if (!value.signed() && value.number() != 0) {
            throw new StateFileException(type + "." + path + " is not a time");
        }
        return value;
    }

    private static Value field(String type, Map<String, Value> fields, String path) throws StateFileException {
        Value value = fields.get(path);
        if (value == null) {
            throw new StateFileException(type + " has no " + path + ", so this release keeps time in an unknown way");
        }
        return value;
    }
}
