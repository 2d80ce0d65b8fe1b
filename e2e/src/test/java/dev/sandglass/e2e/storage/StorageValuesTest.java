package dev.sandglass.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.node.snapshot.store.StorageOptions;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.VolumeProjection;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/** What the chart makes of the values under {@code snapshots}. */
class StorageValuesTest {
    private static final Tools TOOLS = Tools.ofUser();

    private static Command render(String values) {
        return Command.of(TOOLS.path(Tool.HELM), "template", Project.find().resolve("helm/sandglass"))
                .with("--kube-version=1.34.0", "--show-only=templates/agent.yaml", "--set-json", "snapshots=" + values);
    }

    private static PodSpec agent(Command render) {
        return new KubernetesSerialization()
                .unmarshal(render.output(), DaemonSet.class)
                .getSpec()
                .getTemplate()
                .getSpec();
    }

    private static ParseResult flagsOf(PodSpec agent) {
        return new CommandLine(new StorageOptions())
                .parseArgs(agent.getContainers().get(0).getArgs().stream()
                        .filter(flag -> flag.matches("--(snapshot|bucket).*"))
                        .toArray(String[]::new));
    }

    private static List<VolumeProjection> filesOf(PodSpec agent) {
        return agent.getVolumes().stream()
                .filter(volume -> volume.getName().equals("bucket"))
                .flatMap(volume -> volume.getProjected().getSources().stream())
                .toList();
    }

    /** The nulls stand for an upgrade with --reuse-values from a release that lacks those values. */
    @Test
    void agentTakesTheFlagsAndGetsItsCredentialsFromTheSecret() {
        PodSpec agent = agent(render("""
                {"maxSize": 5000000000, "diskReserve": "1.5Gi", "bucket": {"name": "b", "prefix": "", "pathStyle": false,
                 "endpoint": "https://s3.example.com", "credentialsSecret": "keys", "fetchEngines": false,
                 "trustedEngines": null, "webIdentity": null, "caConfigMap": null, "proxy": null}}"""));

        ParseResult parsed = flagsOf(agent);

        assertThat(parsed.matchedOptions()).hasSize(10);
        assertThat(parsed.matchedOptionValue("--bucket-fetch-engines", "")).isEqualTo("false");
        assertThat(parsed.matchedOptionValue("--snapshot-max-size", "")).isEqualTo("5000000000");
        assertThat(parsed.matchedOptionValue("--bucket-prefix", "unset")).isEmpty();
        assertThat(parsed.matchedOptionValue("--bucket-path-style", true)).isFalse();
        assertThat(filesOf(agent))
                .extracting("secret.name", "secret.optional")
                .containsExactly(tuple("keys", null), tuple("keys", true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "prefix": "p"             | trusted
            "fetchEngines": null      | trusted
            "fetchEngines": true      | true
            "fetchEngines": "trusted" | trusted
            """)
    void onlyTrustedEnginesAreFetchedUnlessTheValuesSayOtherwise(String field, String mode) {
        List<String> digests = List.of("sha256:" + "a".repeat(64), "sha256:" + "b".repeat(64));

        ParseResult parsed = flagsOf(agent(render("""
                {"bucket": {"name": "b", "endpoint": "https://s3.example.com", "credentialsSecret": "keys", %s,
                 "trustedEngines": ["%s", "%s"]}}""".formatted(field, digests.get(0), digests.get(1)))));

        assertThat(parsed.matchedOptionValue("--bucket-fetch-engines", "trusted"))
                .isEqualTo(mode);
        assertThat(parsed.matchedOption("--bucket-trusted-engine").stringValues())
                .isEqualTo(digests);
    }

    @Test
    void roleNeedsNoSecretAndGetsATokenForAmazon() {
        PodSpec agent = agent(render("""
                {"bucket": {"name": "b", "endpoint": "https://s3.example.com",
                 "webIdentity": {"roleArn": "arn:a: #b", "stsEndpoint": "https://sts.example.com", "audience": null}}}"""));

        assertThat(flagsOf(agent).matchedOptionValue("--bucket-role-arn", "")).isEqualTo("arn:a: #b");
        assertThat(filesOf(agent)).extracting("serviceAccountToken.audience").containsExactly("sts.amazonaws.com");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "credentialsSecret": ""                                         | needs it or webIdentity.roleArn
            "webIdentity": {"roleArn": "r"}                                 | stsEndpoint is empty
            "credentialsSecret": "s", "webIdentity": {"roleArn": "r"}       | has both
            "credentialsSecret": "s", "proxy": {"credentialsSecret": "p"}   | proxy.url is empty
            "credentialsSecret": "s", "proxy": {"url": "http://a:b@c:3128"} | url
            """)
    void wrongAccessStopsTheInstall(String fields, String message) {
        wrongValueStopsTheInstall(
                "{\"bucket\": {\"name\": \"b\", \"endpoint\": \"https://s3.example.com\", " + fields + "}}", message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"maxSize": "8GB"}                                 | maxSize
            {"bucket": {"name": "b"}}                          | snapshots.bucket.endpoint is empty
            {"bucket": {"endpoint": "https://s3.example.com"}} | snapshots.bucket.name is empty
            {"bucket": {"endpoint": "s3.example.com"}}         | endpoint
            {"bucket": {"prefix": "../other"}}                 | prefix
            {"bucket": {"fetchEngines": "all"}}                | fetchEngines
            {"bucket": {"trustedEngines": ["latest"]}}         | trustedEngines
            """)
    void wrongValueStopsTheInstall(String values, String message) {
        Result result = render(values).run();

        assertThat(result.succeeded()).isFalse();
        assertThat(result.output()).contains(message);
    }
}
