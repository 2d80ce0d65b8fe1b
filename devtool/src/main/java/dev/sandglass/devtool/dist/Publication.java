package dev.sandglass.devtool.dist;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.tools.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The version of a release, and where it goes.
 *
 * @param registry a host and an owner, such as {@code ghcr.io/owner}
 */
public record Publication(String version, String registry) {
    /** Without a dot or a port, a client takes the first word for an account on Docker Hub. */
    private static final String HOST = "(localhost|[a-z0-9-]+(\\.[a-z0-9-]+)+|[a-z0-9-]+(?=:))(:\\d+)?";

    private static final Pattern REGISTRY = Pattern.compile(HOST + "(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)+");
    private static final String CHART = "helm/sandglass/Chart.yaml";
    private static final String PYTHON_PROJECT = Python.CLIENT + "/pyproject.toml";

    /** Refuses a tag that is not the version of the jars, the chart and the Python client. */
    public static Publication of(Distribution distribution, String tag, String registry) throws IOException {
        String version = distribution.version();
        if (!tag.equals("v" + version)) {
            throw new Failure("TAG \"%s\" does not fit the version %s in pom.xml; use v%s, or change the version first"
                    .formatted(tag, version, version));
        }
        JsonNode chart =
                new YAMLMapper().readTree(distribution.project().resolve(CHART).toFile());
        for (String field : List.of("version", "appVersion")) {
            String value = chart.path(field).asText();
            if (!value.equals(version)) {
                throw new Failure(
                        "%s has the %s \"%s\"; write %s, as in pom.xml".formatted(CHART, field, value, version));
            }
        }
        String line = "version = \"" + version + "\"";
        if (!Files.readAllLines(distribution.project().resolve(PYTHON_PROJECT)).contains(line)) {
            throw new Failure("%s has another version than pom.xml; write %s".formatted(PYTHON_PROJECT, line));
        }
        // An owner on GitHub may have capitals, and an image's name may not.
        String lowerCase = registry.toLowerCase(Locale.ROOT);
        if (!REGISTRY.matcher(lowerCase).matches()) {
            throw new Failure(
                    "REGISTRY \"%s\" is not a host and an owner; write it like ghcr.io/owner".formatted(registry));
        }
        return new Publication(version, lowerCase);
    }

    public String repository() {
        return registry + "/sandglass";
    }

    public String image() {
        return repository() + ":" + version;
    }
}
