package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.api.clock.InvalidValueException;

/** Arguments, variables and paths reach a guest as C strings in UTF-8, which cannot hold every Java string. */
public final class GuestText {
    private GuestText() {}

    /**
     * Returns the text. A refusal does not show it, since it may be a secret.
     *
     * @throws InvalidValueException if it would not arrive unchanged
     */
    public static String checked(String what, String text) {
        if (text.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(text)) {
            throw new InvalidValueException(what + " has a NUL or half of a surrogate pair, which cannot reach a guest;"
                    + " send such data on stdin or in a file");
        }
        return text;
    }
}
