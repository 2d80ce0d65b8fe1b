package dev.sandglass.devtool.host;

/** Something that the developer can put right. The message says what, and needs no stack trace. */
public final class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    public Failure(String message, Throwable cause) {
        super(message, cause);
    }
}
