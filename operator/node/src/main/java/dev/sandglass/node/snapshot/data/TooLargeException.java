package dev.sandglass.node.snapshot.data;

/** A capture has outgrown a limit. The message names the limit and its Helm value. */
public final class TooLargeException extends NonRetryableException {
    public TooLargeException(String message) {
        super(message);
    }
}
