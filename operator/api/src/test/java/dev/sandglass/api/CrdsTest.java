package dev.sandglass.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.TimeFields;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Generates the CRDs and their reference, and compares them with what is committed. -Dcrds.write writes that first. */
class CrdsTest {
    private static final Path ROOT = Path.of("../..");

    /** The chart has a copy and no link, because Flux drops links when it fetches a repository. */
    private static final List<String> FOLDERS = List.of("crds", "helm/sandglass/definitions");

    private static final String REGENERATE = "./mvnw -pl operator/api test -Dcrds.write";
    private static final int LAST_APPLIED_LIMIT = 256 * 1024;
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
            .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
            .disable(YAMLGenerator.Feature.SPLIT_LINES)
            .build();

    @Test
    void committedFilesAreWhatTheTypesGenerate(@TempDir Path scratch) throws IOException {
        List<JsonNode> crds = new ArrayList<>();
        for (Class<? extends HasMetadata> type :
                List.of(Sandbox.class, SandboxPool.class, SandboxSnapshot.class, SandboxClock.class)) {
            JsonNode crd = generate(type, scratch);
            crds.add(crd);
            for (String folder : FOLDERS) {
                compare(
                        folder + "/" + HasMetadata.getFullResourceName(type) + ".yaml",
                        "# Generated from operator/api by: " + REGENERATE + "\n" + YAML.writeValueAsString(crd));
            }
            assertThat(crd.toString()).as("what client-side apply must store").hasSizeLessThan(LAST_APPLIED_LIMIT / 2);
        }
        compare(
                "docs/reference.md",
                "<!-- Generated from the CRDs by: " + REGENERATE + " -->\n" + ReferencePage.of(crds));
    }

    private static void compare(String file, String text) throws IOException {
        if (Boolean.getBoolean("crds.write")) {
            Files.writeString(ROOT.resolve(file), text);
        }
        assertThat(ROOT.resolve(file))
                .as("%s is out of date; run %s", file, REGENERATE)
                .hasContent(text);
    }

    @SuppressWarnings("unchecked") // The generator takes generic varargs.
    private static JsonNode generate(Class<? extends HasMetadata> type, Path folder) throws IOException {
        new CRDGenerator()
                .customResourceClasses(type)
                .inOutputDir(folder.toFile())
                .detailedGenerate();
        JsonNode crd = YAML.readTree(folder.resolve(HasMetadata.getFullResourceName(type) + "-v1.yml")
                .toFile());
        JsonNode version = crd.at("/spec/versions/0");
        tidyColumns(type, (ArrayNode) version.get("additionalPrinterColumns"));
        keyByType((ObjectNode) version.at("/schema/openAPIV3Schema/properties/status/properties/conditions"));
        allowFractions(version.at("/schema/openAPIV3Schema/properties/spec/properties/resources/properties"));
        JsonNode spec = version.at("/schema/openAPIV3Schema/properties/spec/properties");
        JsonNode clock = type == SandboxClock.class ? spec : spec.at("/clock/properties");
        if (clock.get("rate") instanceof ObjectNode rate) {
            inheritRules(clock);
            allowNumberOrText(rate);
        }
        quoteRefusedValues(clock);
        return crd;
    }

    /** The generator sorts columns by path, and writes a priority of 0, which the server drops and Argo CD misses. */
    private static void tidyColumns(Class<?> type, ArrayNode columns) {
        List<JsonNode> generated = columns.valueStream().toList();
        columns.removeAll();
        Arrays.stream(type.getAnnotationsByType(AdditionalPrinterColumn.class))
                .flatMap(declared -> generated.stream()
                        .filter(column -> column.get("name").asText().equals(declared.name())))
                .map(column ->
                        column.path("priority").asInt() == 0 ? ((ObjectNode) column).without("priority") : column)
                .forEach(columns::add);
    }

    /** The generator takes descriptions from an interface, but no rules. */
    private static void inheritRules(JsonNode fields) {
        for (Method field : TimeFields.class.getMethods()) {
            for (ValidationRule rule : field.getAnnotationsByType(ValidationRule.class)) {
                fields.get(field.getName())
                        .withArrayProperty("x-kubernetes-validations")
                        .addObject()
                        .put("message", rule.message())
                        .put("rule", rule.value());
            }
        }
    }

    /** A pod takes "cpu: 0.5", which an int-or-string refuses. */
    private static void allowFractions(JsonNode resources) {
        if (resources.isMissingNode()) {
            return;
        }
        for (String quantities : List.of("limits", "requests")) {
            ((ObjectNode) resources.get(quantities))
                    .putObject("additionalProperties")
                    .put("x-kubernetes-preserve-unknown-fields", true);
        }
    }

    /** No type takes both 0.5 and "0.5", and no rule can read a field without one. Each limit applies to its own type. */
    private static void allowNumberOrText(ObjectNode rate) {
        rate.remove("type");
        rate.put("x-kubernetes-preserve-unknown-fields", true)
                .put("minimum", 0)
                .put("maximum", Rate.MAX)
                .put("pattern", "^\\s*\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*$");
    }

    /** The API server shows only the type of a value that a rule refuses. */
    private static void quoteRefusedValues(JsonNode fields) {
        for (JsonNode field : fields) {
            for (JsonNode rule : field.path("x-kubernetes-validations")) {
                String message = rule.get("message").asText();
                ((ObjectNode) rule).put("messageExpression", "'\"%s\" " + message + "'.format([self])");
            }
        }
    }

    private static void keyByType(ObjectNode conditions) {
        conditions.put("x-kubernetes-list-type", "map");
        conditions.putArray("x-kubernetes-list-map-keys").add("type");
        conditions.withObjectProperty("items").putArray("required").add("type").add("status");
    }
}
