package dev.sandglass.client.internal;

import dev.sandglass.client.SandglassException;
import org.jspecify.annotations.Nullable;

/** The client's own values of {@link SandglassException#reason}. The texts are API; see docs/java.md. */
public enum ClientReason {
    TIMEOUT("Timeout"),
    INTERRUPTED("Interrupted"),
    CLOSED("Closed"),
    IN_USE("InUse"),

    NO_SUCH_PROGRAM("NoSuchProgram"),
    EXEC_FAILED("ExecFailed"),
    OUTPUT_TOO_LARGE("OutputTooLarge"),
    COPY_FAILED("CopyFailed"),
    STREAM_FAILED("StreamFailed"),

    NOT_FOUND("NotFound"),
    ALREADY_EXISTS("AlreadyExists"),
    INVALID("Invalid"),
    CONFLICT("Conflict"),
    FORBIDDEN("Forbidden"),
    UNAUTHORIZED("Unauthorized"),
    SERVER_ERROR("ServerError"),

    INVALID_CONFIG("InvalidConfig"),
    UNREACHABLE("Unreachable"),
    NOT_INSTALLED("NotInstalled");

    private final String text;

    ClientReason(String text) {
        this.text = text;
    }

    public SandglassException because(String message) {
        return because(message, null);
    }

    public SandglassException because(String message, @Nullable Throwable cause) {
        return new SandglassException(text, message, cause);
    }

    public boolean matches(SandglassException failure) {
        return text.equals(failure.reason());
    }
}
