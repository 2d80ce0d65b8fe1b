package dev.sandglass.e2e.operations;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.Guests;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The chart's alerts and dashboard, as Helm renders them. */
record Monitoring(List<JsonNode> objects) {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    static Monitoring render(Tools tools) {
        String rendered = Command.of(
                        tools.path(Tool.HELM), "template", Project.find().resolve("helm/sandglass"))
                .with(
                        "--kube-version=1.34.0",
                        "--show-only=templates/monitoring.yaml",
                        "--set=monitoring.alerts.labels.team=mine")
                .withAll(Stream.of("serviceMonitor", "alerts", "dashboard")
                        .map(part -> "--set=monitoring." + part + ".enabled=true")
                        .toList())
                .output();
        return new Monitoring(Stream.of(rendered.split("(?m)^---\n", -1))
                .skip(1)
                .map(document -> YAML.unmarshal(document, JsonNode.class))
                .toList());
    }

    List<JsonNode> all(String kind) {
        return objects.stream()
                .filter(object -> object.get("kind").asText().equals(kind))
                .toList();
    }

    JsonNode rules() {
        return all("PrometheusRule").get(0).get("spec");
    }

    /** Those of the alerts and of the dashboard's panels. */
    List<String> queries() {
        JsonNode dashboard =
                Guests.json(all("ConfigMap").get(0).at("/data/sandglass.json").asText());
        return Stream.of(rules(), dashboard)
                .flatMap(tree -> tree.findValuesAsText("expr").stream())
                .map(query -> query.replace("$__rate_interval", "5m"))
                .toList();
    }

    /** The names that the queries read, except Prometheus's own {@code up}. */
    Set<String> metrics() {
        return queries().stream()
                .flatMap(query -> Pattern.compile("\\b[a-z]+(_[a-z]+)+\\b(?!\\()")
                        .matcher(query)
                        .results())
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }
}
