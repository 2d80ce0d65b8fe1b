package dev.sandglass.node.storage;

import java.io.IOException;

/** A failure of a capture or a restore that another try would not mend. */
public abstract class LastingException extends IOException {
    protected LastingException(String message) {
        super(message);
    }
}
