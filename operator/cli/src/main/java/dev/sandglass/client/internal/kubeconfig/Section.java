package dev.sandglass.client.internal.kubeconfig;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A map in a kubeconfig. A field that is absent is empty. An error names the field, and quotes no secret.
 *
 * @param owner the entry that the map is in, as words that follow a field's name
 * @param prefix the way from that entry to the map, such as {@code exec.}
 */
record Section(Path file, String owner, String prefix, JsonNode json) {
    private static final String MERGE_KEY = "<<";

    boolean has(String field) {
        JsonNode value = get(field);
        return !value.isMissingNode()
                && !value.isNull()
                && !(value.isTextual() && value.asText().isEmpty());
    }

    String text(String field) {
        if (get(field).isContainerNode()) {
            throw refuse(field, "must be a string");
        }
        return get(field).asText("");
    }

    String required(String field) {
        if (!has(field)) {
            throw refuse(field, "is missing");
        }
        return text(field);
    }

    /** kubectl reads YAML 1.1, which has more words for these than Fabric8's parser knows. */
    boolean flag(String field) {
        if (!text(field).matches("(?i)|true|yes|y|on|false|no|n|off")) {
            throw refuse(field, "must be true or false");
        }
        return text(field).matches("(?i)true|yes|y|on");
    }

    Section map(String field) {
        if (has(field) && !get(field).isObject()) {
            throw refuse(field, "must be a map");
        }
        return new Section(file, owner, prefix + field + ".", get(field));
    }

    List<Section> maps(String field) {
        return list(field).stream()
                .map(item -> new Section(file, owner, prefix + field + ".", item))
                .toList();
    }

    List<String> texts(String field) {
        if (list(field).stream().anyMatch(JsonNode::isContainerNode)) {
            throw refuse(field, "must be a list of strings");
        }
        return list(field).stream().map(item -> item.asText("")).toList();
    }

    List<String> names() {
        return json.propertyStream().map(Map.Entry::getKey).toList();
    }

    /** A path is relative to the kubeconfig that has it. */
    Path path(String field) {
        try {
            return file.resolveSibling(text(field));
        } catch (InvalidPathException e) {
            throw refuse(field, "is no path");
        }
    }

    byte[] fileContent(String field) {
        try {
            return Files.readAllBytes(path(field));
        } catch (IOException e) {
            throw refuse(field, "names " + path(field) + ", which cannot be read");
        }
    }

    /** Of a field that names a file and its twin that ends in {@code -data}, the one that counts. */
    String fileOrData(String field) {
        return has(field + "-data") ? field + "-data" : field;
    }

    /** What either of those two holds. */
    Optional<byte[]> content(String field) {
        if (!has(field + "-data")) {
            return has(field) ? Optional.of(fileContent(field)) : Optional.empty();
        }
        try {
            return Optional.of(Base64.getDecoder().decode(text(field + "-data").replaceAll("\\s", "")));
        } catch (IllegalArgumentException e) {
            throw refuse(field + "-data", "is not Base64");
        }
    }

    SandglassException refuse(String field, String problem) {
        return ClientReason.INVALID_CONFIG.because(name(field) + " " + problem);
    }

    String name(String field) {
        return "in the kubeconfig " + file + ", " + prefix + field + owner;
    }

    private List<JsonNode> list(String field) {
        if (has(field) && !get(field).isArray()) {
            throw refuse(field, "must be a list");
        }
        return get(field).valueStream().toList();
    }

    private JsonNode get(String field) {
        // The parser leaves it as it is, so the fields behind it would be lost.
        if (json.has(MERGE_KEY)) {
            throw refuse(MERGE_KEY, "is not supported; use what kubectl config view --raw prints");
        }
        return json.path(field);
    }

    @Override
    public String toString() {
        return file + owner;
    }
}
