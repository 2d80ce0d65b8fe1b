package dev.sandglass.node.checkpoint;

import java.io.IOException;

/** A state file that is damaged, or in a form that this agent does not know. */
public final class StateFileException extends IOException {
    StateFileException(String cause) {
        super("gVisor's state file cannot be read: " + cause);
    }
}
