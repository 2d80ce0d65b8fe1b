package dev.sandglass.cli.options;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.internal.Resource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The option -o, and its formats. */
public final class OutputOption {
    enum Format {
        TEXT,
        JSON,
        YAML,
        NAME;

        // picocli shows this in its help and its completions.
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES}.")
    private Format format = Format.TEXT;

    public void print(PrintWriter out, Resource resource, String text) {
        print(out, text, List.of(resource.name()), () -> withGuestTime(resource, Instant.now()));
    }

    public void print(PrintWriter out, List<Resource> resources, String text) {
        print(out, text, resources.stream().map(ResourceName::to).toList(), () -> {
            ObjectNode list = JsonNodeFactory.instance
                    .objectNode()
                    .put("apiVersion", "v1")
                    .put("kind", "List");
            Instant now = Instant.now();
            list.putArray("items")
                    .addAll(resources.stream()
                            .map(resource -> withGuestTime(resource, now))
                            .toList());
            return list;
        });
    }

    public void print(PrintWriter out, String text, List<String> names, Supplier<JsonNode> data) {
        out.print(
                switch (format) {
                    case TEXT -> text;
                    case NAME -> names.stream().map(name -> name + "\n").collect(Collectors.joining());
                    case JSON -> json(data.get()) + "\n";
                    case YAML -> new KubernetesSerialization().asYaml(data.get());
                });
        out.flush();
    }

    public boolean isText() {
        return format == Format.TEXT;
    }

    /** The resource as kubectl would show it. A sandbox gets status.guestTime added, which a snapshot already has. */
    private static JsonNode withGuestTime(Resource resource, Instant now) {
        ObjectNode copy = resource.json().deepCopy();
        copy.withObjectProperty("metadata").remove("managedFields");
        resource.guestTime(now)
                .ifPresent(time -> copy.withObjectProperty("status")
                        .put("guestTime", time.truncatedTo(ChronoUnit.MILLIS).toString()));
        return copy;
    }

    private static String json(JsonNode data) {
        DefaultPrettyPrinter layout = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withObjectEmptySeparator("")
                        .withArrayEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        try {
            // Escapes are right in any locale.
            return new ObjectMapper()
                    .writer(layout)
                    .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                    .writeValueAsString(data);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
