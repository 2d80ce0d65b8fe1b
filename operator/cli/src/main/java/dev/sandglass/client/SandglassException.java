package dev.sandglass.client;

import org.jspecify.annotations.Nullable;

/** A request that has failed. The message gives the cause and the way out. */
public final class SandglassException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String reason;

    public SandglassException(String reason, String message) {
        this(reason, message, null);
    }

    public SandglassException(String reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /**
     * The cause in one word, for programs: a stalled resource's reason such as {@code InvalidPod}, the phase that forbade
     * the request such as {@code Paused}, or one of the client's own such as {@code Timeout} and {@code NotFound}.
     */
    public String reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
