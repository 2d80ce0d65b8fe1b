package dev.sandglass.client.internal.draft;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.InvalidValueException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A port of a sandbox's Service. What is null is left to the API. Throws {@link InvalidValueException}. */
public record PortDraft(
        @Nullable String name,
        int port,
        @Nullable Integer targetPort,
        @Nullable String protocol) {

    private static final Pattern FORM = Pattern.compile("(?:([^=]+)=)?(\\d{1,9})(?::(\\d{1,9}))?(?:/(.+))?");

    public PortDraft {
        for (int number : targetPort == null ? List.of(port) : List.of(port, targetPort)) {
            if (number < 1 || number > 65_535) {
                throw new InvalidValueException("the port " + number + " is out of range; give 1 to 65535");
            }
        }
        protocol = protocol == null ? null : protocol.toUpperCase(Locale.ROOT);
    }

    /** Reads {@code [NAME=]PORT[:TARGET][/PROTOCOL]}. */
    public static PortDraft parse(String field, String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new InvalidValueException(
                    field, text, "is not [NAME=]PORT[:TARGET][/PROTOCOL]", "write one such as 80 or dns=53:5353/udp");
        }
        return new PortDraft(
                parts.group(1),
                Integer.parseInt(parts.group(2)),
                parts.group(3) == null ? null : Integer.valueOf(parts.group(3)),
                parts.group(4));
    }

    ObjectNode toJson() {
        return JsonNodeFactory.instance
                .objectNode()
                .put("name", name)
                .put("port", port)
                .put("targetPort", targetPort)
                .put("protocol", protocol)
                .removeNulls();
    }
}
