package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.Struct;
import java.io.IOException;
import java.util.Collection;
import java.util.OptionalLong;

/** The guest holds something that a restore in another pod could not give back. */
public final class NotRestorableException extends IOException {
    private final String what;
    private final String wayOut;
    private final transient OptionalLong object;

    public NotRestorableException(String what, String wayOut) {
        this(what, wayOut, OptionalLong.empty());
    }

    NotRestorableException(Struct obstacle, String what, String wayOut) {
        this(what, wayOut, OptionalLong.of(obstacle.object()));
    }

    private NotRestorableException(String what, String wayOut, OptionalLong object) {
        super(what + ", which a memory snapshot cannot restore; " + wayOut + ", or take a filesystem snapshot");
        this.what = what;
        this.wayOut = wayOut;
        this.object = object;
    }

    /** The object in the state file that is in the way, if one is. */
    OptionalLong object() {
        return object;
    }

    NotRestorableException heldBy(Collection<String> processes) {
        String subject = processes.size() == 1 ? "the process " : "the processes ";
        return processes.isEmpty()
                ? this
                : new NotRestorableException(what + " (" + subject + String.join(", ", processes) + ")", wayOut);
    }
}
