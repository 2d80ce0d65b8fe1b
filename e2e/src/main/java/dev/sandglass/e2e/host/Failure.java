package dev.sandglass.e2e.host;

/** Something that the developer can put right. The message says what, and needs no stack trace. */
public final class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    public Failure(String message, Throwable cause) {
        super(message, cause);
    }
}
