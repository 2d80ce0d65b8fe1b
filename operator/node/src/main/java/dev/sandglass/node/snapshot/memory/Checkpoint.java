package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.ObjectGraphs;
import dev.sandglass.node.snapshot.memory.statefile.StateFile;
import dev.sandglass.node.snapshot.memory.statefile.WireInput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The folder that {@code runsc checkpoint} writes: a state file, and beside it the guest's memory. */
public final class Checkpoint {
    private static final String STATE_FILE = "checkpoint.img";

    private sealed interface Edit {
        long position();
    }

    private record NewNumber(long position, long value) implements Edit {}

    private record NewText(long position, String value) implements Edit {}

    private Checkpoint() {}

    /**
     * Makes a state file for a restore with another clock. Left as it is, the guest's uptime would count the change
     * of offset, and its daemons would be killed. In older releases, an earlier date would also stall every sleep and
     * timer, and a later one would make the monotonic clock jump.
     *
     * @param target a new folder, which gets the state file. A restore needs the other files of {@code saved} beside it
     * @param shiftNanos the new offset minus the effective offset at the capture
     * @param hostName the new pod's
     * @return the date that the new clock would have shown when gVisor saved its state
     */
    public static Instant retime(Path saved, Path target, long shiftNanos, String hostName) throws IOException {
        Files.createDirectory(target);
        WallTimes times = new WallTimes();
        Daemons daemons = new Daemons();
        HostName2024 host = new HostName2024();
        ObjectGraphs.walk(saved.resolve(STATE_FILE), times, daemons, host);
        List<Edit> edits = Stream.<Stream<Edit>>of(
                        times.dates().map(date -> new NewNumber(date.position(), shifted(date.number(), shiftNanos))),
                        daemons.origins().map(origin -> new NewNumber(origin.position(), Daemons.ORDINARY)),
                        host.name().stream().map(name -> new NewText(name.position(), hostName)))
                .flatMap(Function.identity())
                .sorted(Comparator.comparingLong(Edit::position))
                .toList();
        try (StateFile state = StateFile.open(saved.resolve(STATE_FILE))) {
            copyWithEdits(state, target.resolve(STATE_FILE), edits);
        }
        return Instant.EPOCH.plusNanos(shifted(times.savedAt(), shiftNanos));
    }

    /** The guest's date when gVisor saved its state. */
    public static Instant savedAt(Path saved) throws IOException {
        WallTimes times = new WallTimes();
        ObjectGraphs.walk(saved.resolve(STATE_FILE), times);
        return Instant.EPOCH.plusNanos(times.savedAt());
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

    /** Adds to a refusal of {@link #requireRestorable} the names of the processes that are in the way. */
    public static NotRestorableException withProcesses(Path saved, NotRestorableException refusal) throws IOException {
        return refusal.object().isEmpty()
                ? refusal
                : refusal.heldBy(
                        Holders.of(saved.resolve(STATE_FILE), refusal.object().getAsLong()));
    }

    private static void copyWithEdits(StateFile file, Path target, List<Edit> edits) throws IOException {
        try (OutputStream out = file.createSibling(target)) {
            WireInput in = new WireInput(file);
            for (Edit edit : edits) {
                in.copy(edit.position() - in.position(), out);
                if (edit instanceof NewNumber number) {
                    in.signed();
                    WireInput.writeSigned(number.value(), out);
                } else if (edit instanceof NewText text) {
                    in.skip(in.unsigned());
                    WireInput.writeString(text.value(), out);
                }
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
