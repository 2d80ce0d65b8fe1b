package dev.sandglass.node.snapshot;

import dev.sandglass.node.host.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The folder that {@code runsc checkpoint} writes: a state file, and beside it the guest's memory. */
public final class Checkpoint {
    private static final String STATE_FILE = "checkpoint.img";

    private Checkpoint() {}

    /**
     * Makes a checkpoint for a restore with another clock. Left as it is, a restore at an earlier date would stall
     * every sleep and timer, and one at a later date would make the monotonic clock jump.
     *
     * @param target a new folder on the same file system, which shares the memory files with {@code saved}
     * @param shiftNanos the new offset minus the effective offset at the capture
     */
    public static void retime(Path saved, Path target, long shiftNanos) throws IOException {
        Files.createDirectory(target);
        retimeStateFile(saved.resolve(STATE_FILE), target.resolve(STATE_FILE), shiftNanos);
        for (Path file : FileTree.list(saved)) {
            if (!file.endsWith(STATE_FILE)) {
                Files.createLink(target.resolve(file.getFileName()), file);
            }
        }
    }

    static void retimeStateFile(Path source, Path target, long shiftNanos) throws IOException {
        List<ObjectGraphs.Value> dates;
        try (StateFile file = StateFile.open(source)) {
            dates = WallTimes.in(new WireInput(file));
        }
        try (StateFile file = StateFile.open(source);
                OutputStream out = file.createSibling(target)) {
            WireInput in = new WireInput(file);
            for (ObjectGraphs.Value date : dates) {
                in.copy(date.position() - in.position(), out);
                WireInput.writeSigned(shifted(in.signed(), shiftNanos), out);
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
