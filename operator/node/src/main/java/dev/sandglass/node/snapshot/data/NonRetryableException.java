package dev.sandglass.node.snapshot.data;

import java.io.IOException;

/** A failure of a capture or a restore that another try would not fix. */
public abstract class NonRetryableException extends IOException {
    protected NonRetryableException(String message) {
        super(message);
    }
}
