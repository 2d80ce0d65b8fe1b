package dev.sandglass.api.spec;

/** A spec that only an edit can fix. The message names the field, the cause and a way out. */
public final class InvalidSpecException extends RuntimeException {
    public InvalidSpecException(String message) {
        super(message);
    }
}
