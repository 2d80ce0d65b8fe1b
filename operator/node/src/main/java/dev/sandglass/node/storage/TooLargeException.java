package dev.sandglass.node.storage;

import java.io.IOException;

/** A capture has outgrown a limit. The message names the limit and its Helm value. */
public final class TooLargeException extends IOException {
    TooLargeException(String message) {
        super(message);
    }
}
