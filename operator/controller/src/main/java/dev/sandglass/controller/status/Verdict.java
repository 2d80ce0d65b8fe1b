package dev.sandglass.controller.status;

/** The one thing to tell a user about a resource now: a reason, and a message with the cause and the way out. */
public record Verdict(Reason reason, String message) {
    private static final int MAX_LENGTH = 1024;

    public Verdict {
        // Messages quote others' errors, of any length. A cut through a surrogate pair would not be stored as sent.
        if (message.codePointCount(0, message.length()) > MAX_LENGTH) {
            message = message.substring(0, message.offsetByCodePoints(0, MAX_LENGTH - 3)) + "...";
        }
    }
}
