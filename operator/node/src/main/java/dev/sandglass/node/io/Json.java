package dev.sandglass.node.io;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/** The agent's JSON: its own records, and what containerd and runsc write. */
public final class Json {
    // Unknown fields are skipped, so that an agent that was rolled back reads the records of a newer one.
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    public static JsonNode tree(String text) throws IOException {
        return MAPPER.readTree(text);
    }

    public static <T> T read(String text, Class<T> type) throws IOException {
        return MAPPER.readValue(text, type);
    }

    public static String write(Object value) {
        return MAPPER.valueToTree(value).toString();
    }
}
