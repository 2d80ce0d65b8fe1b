package dev.sandglass.api.clock;

/** A clock option, a duration or a pod's annotation that cannot be used. The message is ready for users. */
public final class InvalidValueException extends RuntimeException {
    private static final int SHOWN_LENGTH = 64;

    public InvalidValueException(String message) {
        super(message);
    }

    /** Words a refusal as {@code field "value" cause; way out}. */
    public InvalidValueException(String field, String value, String cause, String wayOut) {
        this(field + " \"" + shown(value) + "\" " + cause + "; " + wayOut);
    }

    // The message ends up in conditions, Events and logs, which want one short line.
    private static String shown(String value) {
        String start = value.length() > SHOWN_LENGTH ? value.substring(0, SHOWN_LENGTH) + "..." : value;
        return start.replaceAll("[\\p{Cc}\\p{Cs}]", "?");
    }
}
