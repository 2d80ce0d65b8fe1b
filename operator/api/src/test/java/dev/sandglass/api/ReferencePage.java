package dev.sandglass.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the CRDs' fields as a page of Markdown. */
final class ReferencePage {
    /** Kubernetes' own types, whose fields its reference describes. */
    private static final Set<String> BORROWED =
            Set.of("podTemplate", "env", "resources", "tolerations", "conditions", "spec");

    private ReferencePage() {}

    static String of(List<JsonNode> crds) {
        StringBuilder page = new StringBuilder(
                "# Reference\n\nEvery field of `sandglass.dev/v1alpha1`, as `kubectl explain` shows it.\n");
        for (JsonNode crd : crds) {
            JsonNode schema = crd.at("/spec/versions/0/schema/openAPIV3Schema");
            page.append("\n## %s\n\n%s Short name: `%s`.\n"
                    .formatted(
                            crd.at("/spec/names/kind").asText(),
                            schema.path("description").asText(),
                            crd.at("/spec/names/shortNames/0").asText()));
            for (String part : List.of("spec", "status")) {
                page.append("\n| Field of `%s` | Type | Meaning |\n|---|---|---|\n".formatted(part));
                addFields(page, "", schema.path("properties").path(part));
            }
        }
        return page.toString();
    }

    private static void addFields(StringBuilder page, String prefix, JsonNode object) {
        object.path("properties").forEachEntry((name, field) -> {
            String meaning = field.path("description").asText();
            assertThat(meaning).as("the description of %s%s", prefix, name).isNotBlank();
            boolean required = object.path("required")
                    .valueStream()
                    .anyMatch(listed -> listed.asText().equals(name));
            page.append("| `%s%s` | %s%s | %s |\n"
                    .formatted(prefix, name, typeOf(field), required ? ", required" : "", meaning.replace("|", "\\|")));
            if (!BORROWED.contains(name) && !meaning.startsWith("Internal")) {
                addFields(page, prefix + name + ".", field);
                addFields(page, prefix + name + "[].", field.path("items"));
            }
        });
    }

    private static String typeOf(JsonNode field) {
        if (field.has("enum")) {
            return field.get("enum")
                    .valueStream()
                    .map(value -> "`" + value.asText() + "`")
                    .collect(Collectors.joining(", "));
        }
        if (field.has("items")) {
            return "list of " + typeOf(field.get("items")) + "s";
        }
        if (field.has("maximum") && !field.has("type")) {
            return "number or string";
        }
        return field.has("x-kubernetes-int-or-string")
                ? "integer or string"
                : field.path("type").asText("object");
    }
}
