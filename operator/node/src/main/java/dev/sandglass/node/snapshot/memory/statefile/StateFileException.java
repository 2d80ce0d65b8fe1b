package dev.sandglass.node.snapshot.memory.statefile;

import java.io.IOException;

/** A state file that is damaged, or in a form that this agent does not know. */
public final class StateFileException extends IOException {
    public StateFileException(String cause) {
        super("gVisor's state file cannot be read: " + cause);
    }
}
