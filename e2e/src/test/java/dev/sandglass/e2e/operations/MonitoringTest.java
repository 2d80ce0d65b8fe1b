package dev.sandglass.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    private static final Tools TOOLS = Tools.ofUser();
    private static final Monitoring CHART = Monitoring.render(TOOLS);

    @TempDir
    Path folder;

    @Test
    void eachAlertFiresForItsFaultAndNotBefore() throws IOException {
        Files.writeString(folder.resolve("rules.json"), CHART.rules().toString());
        Path cases = Files.copy(
                Project.find().resolve("e2e/src/test/resources/alert-cases.yaml"), folder.resolve("cases.yaml"));

        assertThat(Command.of(TOOLS.path(Tool.PROMTOOL), "test", "rules", cases)
                        .run()
                        .output())
                .contains("SUCCESS");
        assertThat(cases).content().contains(CHART.rules().findValuesAsText("alert"));
    }

    @Test
    void everyQueryParses() throws IOException {
        List<Map<String, String>> rules = CHART.queries().stream()
                .map(query -> Map.of("record", "query", "expr", query))
                .toList();
        Path file = Files.writeString(
                folder.resolve("queries.json"),
                new KubernetesSerialization().asJson(Map.of("groups", List.of(Map.of("name", "all", "rules", rules)))));

        assertThat(Command.of(TOOLS.path(Tool.PROMTOOL), "check", "rules", "--lint=none", file)
                        .output())
                .contains(rules.size() + " rules found");
    }

    @Test
    void monitorSelectsAPortOfEachComponentAndLabelsPassThrough() {
        JsonNode monitor = CHART.all("ServiceMonitor").get(0).get("spec");

        assertThat(CHART.all("Service")).hasSize(2).allSatisfy(service -> {
            assertThat(service.at("/metadata/labels").properties())
                    .containsAll(monitor.at("/selector/matchLabels").properties());
            assertThat(service.at("/spec/ports/0/name")).isEqualTo(monitor.at("/endpoints/0/port"));
            assertThat(CHART.queries()).anyMatch(query -> query.contains("job=" + service.at("/metadata/name")));
        });
        assertThat(CHART.all("PrometheusRule")
                        .get(0)
                        .at("/metadata/labels/team")
                        .asText())
                .isEqualTo("mine");
    }
}
