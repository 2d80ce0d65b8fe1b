package dev.sandglass.node.storage;

/** A capture has outgrown a limit. The message names the limit and its Helm value. */
public final class TooLargeException extends LastingException {
    TooLargeException(String message) {
        super(message);
    }
}
