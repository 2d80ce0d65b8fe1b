package dev.sandglass.node.checkpoint;

import java.io.IOException;

/** The guest holds something that no other pod can give back. The message says what to change. */
public final class NotRestorableException extends IOException {
    public NotRestorableException(String cause, String wayOut) {
        super(cause + ", which a memory snapshot cannot restore; " + wayOut + ", or take a filesystem snapshot");
    }
}
