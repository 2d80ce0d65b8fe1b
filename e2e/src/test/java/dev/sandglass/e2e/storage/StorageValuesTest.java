package dev.sandglass.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.host.Command;
import dev.sandglass.e2e.host.Project;
import dev.sandglass.e2e.host.Result;
import dev.sandglass.e2e.tools.Tool;
import dev.sandglass.e2e.tools.Tools;
import dev.sandglass.node.storage.StorageOptions;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** What the chart makes of the values under {@code snapshots}. */
class StorageValuesTest {
    private static final Tools TOOLS = Tools.ofUser();

    private static Command render(String values) {
        return Command.of(TOOLS.path(Tool.HELM), "template", Project.find().resolve("helm/sandglass"))
                .with("--kube-version=1.34.0", "--show-only=templates/agent.yaml", "--set-json", "snapshots=" + values);
    }

    @Test
    void agentTakesTheFlagsAndGetsItsCredentialsFromTheSecret() {
        String yaml = render("""
                {"maxSize": 5000000000, "diskReserve": "1.5Gi", "bucket": {"name": "b", "prefix": "", "pathStyle": false,
                 "endpoint": "https://s3.example.com", "credentialsSecret": "keys", "fetchEngines": false}}""").output();
        Container agent = new KubernetesSerialization()
                .unmarshal(yaml, DaemonSet.class)
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0);
        String[] flags = agent.getArgs().stream()
                .filter(flag -> flag.matches("--(snapshot|bucket).*"))
                .toArray(String[]::new);

        var parsed = new CommandLine(new StorageOptions()).parseArgs(flags);

        assertThat(parsed.matchedOptions()).hasSize(9);
        assertThat(parsed.matchedOptionValue("--bucket-fetch-engines", true)).isFalse();
        assertThat(parsed.matchedOptionValue("--snapshot-max-size", "")).isEqualTo("5000000000");
        assertThat(parsed.matchedOptionValue("--bucket-prefix", "unset")).isEmpty();
        assertThat(parsed.matchedOptionValue("--bucket-path-style", true)).isFalse();
        assertThat(agent.getEnv())
                .filteredOn(variable -> variable.getName().startsWith("AWS_"))
                .extracting("valueFrom.secretKeyRef.name")
                .containsExactly("keys", "keys");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"maxSize": "8GB"}                                 | maxSize
            {"bucket": {"name": "b"}}                          | snapshots.bucket.endpoint is empty
            {"bucket": {"endpoint": "https://s3.example.com"}} | snapshots.bucket.name is empty
            {"bucket": {"endpoint": "s3.example.com"}}         | endpoint
            {"bucket": {"prefix": "../other"}}                 | prefix
            """)
    void wrongValueStopsTheInstall(String values, String message) {
        Result result = render(values).run();

        assertThat(result.succeeded()).isFalse();
        assertThat(result.output()).contains(message);
    }
}
