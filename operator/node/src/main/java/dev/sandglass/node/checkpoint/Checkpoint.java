package dev.sandglass.node.checkpoint;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The folder that {@code runsc checkpoint} writes: a state file, and beside it the guest's memory. */
public final class Checkpoint {
    private static final String STATE_FILE = "checkpoint.img";

    private record Edit(long position, long value) {}

    private Checkpoint() {}

    /**
     * Makes a state file for a restore with another clock. Left as it is, the guest's uptime would count the change
     * of offset, and its daemons would be killed. In older releases, an earlier date would also stall every sleep and
     * timer, and a later one would make the monotonic clock jump.
     *
     * @param target a new folder, which gets the state file. A restore needs the other files of {@code saved} beside it
     * @param shiftNanos the new offset minus the effective offset at the capture
     * @return the date that the new clock would have shown when gVisor saved its state
     */
    public static Instant retime(Path saved, Path target, long shiftNanos) throws IOException {
        Files.createDirectory(target);
        WallTimes times = new WallTimes();
        Daemons daemons = new Daemons();
        ObjectGraphs.walk(saved.resolve(STATE_FILE), times, daemons);
        try (StateFile state = StateFile.open(saved.resolve(STATE_FILE))) {
            copyWithEdits(state, target.resolve(STATE_FILE), editsFor(times, daemons, shiftNanos));
        }
        return Instant.EPOCH.plusNanos(shifted(times.savedAt(), shiftNanos));
    }

    /**
     * Looks for what gVisor saves without complaint and then cannot restore in another pod.
     *
     * @param containers the names of the containers that a restore will have
     */
    public static void requireRestorable(Path saved, Set<String> containers) throws IOException {
        Path stateFile = saved.resolve(STATE_FILE);
        Volumes volumes = new Volumes(containers);
        ObjectGraphs.walk(stateFile, new WallTimes(), new ExecStreams2024(containers), new Sockets(), volumes);
        volumes.requireNoFileInUse(stateFile);
    }

    private static List<Edit> editsFor(WallTimes times, Daemons daemons, long shiftNanos) {
        return Stream.concat(
                        times.dates().map(date -> new Edit(date.position(), shifted(date.number(), shiftNanos))),
                        daemons.origins().map(origin -> new Edit(origin.position(), Daemons.ORDINARY)))
                .sorted(Comparator.comparingLong(Edit::position))
                .toList();
    }

    private static void copyWithEdits(StateFile file, Path target, List<Edit> edits) throws IOException {
        try (OutputStream out = file.createSibling(target)) {
            WireInput in = new WireInput(file);
            for (Edit edit : edits) {
                in.copy(edit.position() - in.position(), out);
                in.signed();
                WireInput.writeSigned(edit.value(), out);
            }
            in.copyRest(out);
        }
    }

    /** gVisor writes "never" as the largest time, and a sleep of centuries ends near it. Neither may wrap around. */
    private static long shifted(long time, long shift) {
        if (time == Long.MAX_VALUE) {
            return time;
        }
        try {
            return Math.addExact(time, shift);
        } catch (ArithmeticException overflow) {
            return shift > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
        }
    }
}
