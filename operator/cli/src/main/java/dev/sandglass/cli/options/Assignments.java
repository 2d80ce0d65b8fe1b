package dev.sandglass.cli.options;

import dev.sandglass.api.clock.InvalidValueException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a repeated option whose values are NAME=VALUE. */
public final class Assignments {
    private Assignments() {}

    /** A later value of a name replaces an earlier one, and takes its place at the end. */
    public static Map<String, String> parse(String flag, List<String> texts, String example) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String text : texts) {
            int equals = text.indexOf('=');
            if (equals < 1) {
                throw new InvalidValueException(flag, text, "is not NAME=VALUE", "write one such as " + example);
            }
            String name = text.substring(0, equals);
            values.remove(name);
            values.put(name, text.substring(equals + 1));
        }
        return values;
    }
}
