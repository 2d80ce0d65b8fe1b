package dev.sandglass.api.spec;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Binds the JSON of a spec to its type, strictly, and words what is wrong with it. */
public final class Specs {
    /** The most for a spec, as JSON. Client-side apply cannot store a larger one either. */
    public static final int MAX_BYTES = 256 << 10;

    private static final String REFUSED_SIZE = "sandglass.dev/refusedSize";
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .defaultSetterInfo(JsonSetter.Value.construct(Nulls.SKIP, Nulls.SKIP))
            .build();

    private Specs() {}

    /** Throws {@link InvalidSpecException} if the spec is missing, or has a field that is unknown or unreadable. */
    public static <T> T read(@Nullable JsonNode spec, Class<T> type) {
        if (spec == null || !spec.isObject()) {
            throw new InvalidSpecException("spec is missing; add one");
        }
        if (isRefusedForSize(spec)) {
            throw new InvalidSpecException(String.format(
                    Locale.ROOT,
                    "spec has %,d bytes as JSON, and the limit is %,d (%d KiB); move large values into a ConfigMap or a"
                            + " Secret, and refer to it with valueFrom or a volume",
                    spec.get(REFUSED_SIZE).asLong(),
                    MAX_BYTES,
                    MAX_BYTES >> 10));
        }
        try {
            return JSON.treeToValue(spec, type);
        } catch (UnrecognizedPropertyException e) {
            String known = e.getKnownPropertyIds().stream()
                    .map(Object::toString)
                    .sorted()
                    .collect(Collectors.joining(", "));
            throw new InvalidSpecException(
                    field(e) + " is unknown to this version of Sandglass; remove it, or write one of " + known);
        } catch (JsonMappingException e) {
            throw new InvalidSpecException(field(e) + " has a value of the wrong type or size, " + valueAt(spec, e)
                    + "; see kubectl explain for the right one");
        } catch (JsonProcessingException e) {
            throw new InvalidSpecException("spec cannot be read: " + e.getOriginalMessage());
        }
    }

    /** Reads JSON that the controller has stored. Empty, and no exception, if it is absent or does not bind. */
    public static <T> Optional<T> readLeniently(@Nullable String json, Class<T> type) {
        try {
            return json == null ? Optional.empty() : Optional.ofNullable(JSON.readValue(json, type));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** One field of a spec that may not be valid as a whole; empty if it is absent. */
    public static String text(@Nullable JsonNode spec, String pointer) {
        return spec == null ? "" : spec.at(pointer).asText("");
    }

    /** In bytes of JSON. */
    public static int sizeOf(JsonNode node) {
        return node.toString().getBytes(StandardCharsets.UTF_8).length;
    }

    /** Marks what is left of a spec that had this size, so that {@link #read} refuses it. */
    public static void refuseForSize(ObjectNode rest, int size) {
        rest.put(REFUSED_SIZE, size);
    }

    public static boolean isRefusedForSize(JsonNode spec) {
        return spec.path(REFUSED_SIZE).asLong() > MAX_BYTES;
    }

    public static JsonNode write(Object spec) {
        return JSON.valueToTree(spec);
    }

    private static String field(JsonMappingException e) {
        return e.getPath().stream()
                .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                .collect(Collectors.joining("", "spec", ""));
    }

    private static String valueAt(JsonNode spec, JsonMappingException e) {
        JsonNode value = spec;
        for (JsonMappingException.Reference step : e.getPath()) {
            value = step.getFieldName() == null ? value.path(step.getIndex()) : value.path(step.getFieldName());
        }
        String text = value.toString();
        return text.length() > 64 ? text.substring(0, 64) + "..." : text;
    }
}
