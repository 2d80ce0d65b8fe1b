package dev.sandglass.e2e.shared;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.clock.SharedClock;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FollowClockComponentTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1       | Pod         | spec: {}                                          | ''
            apps/v1  | Deployment  | spec: {template: {spec: {}}}                      | /spec/template
            apps/v1  | StatefulSet | spec: {template: {spec: {}}}                      | /spec/template
            apps/v1  | DaemonSet   | spec: {template: {spec: {}}}                      | /spec/template
            apps/v1  | ReplicaSet  | spec: {template: {spec: {}}}                      | /spec/template
            batch/v1 | Job         | spec: {template: {spec: {}}}                      | /spec/template
            batch/v1 | CronJob     | spec: {jobTemplate: {spec: {template: {spec: {}}}}} | /spec/jobTemplate/spec/template
            """)
    void podsOfEachKindFollowTheKustomizationsClock(String version, String kind, String spec, String podAt)
            throws IOException {
        Files.writeString(
                folder.resolve("all.yaml"),
                SharedClock.manifest("mine", "")
                        + "---\n{apiVersion: %s, kind: %s, metadata: {name: app}, %s}\n"
                                .formatted(version, kind, spec));
        Path component = Project.find().resolve("examples/follow-clock");
        Files.writeString(
                folder.resolve("kustomization.yaml"),
                "resources: [all.yaml]\ncomponents: ['%s']\n".formatted(folder.relativize(component)));

        String built = Command.of(Tools.ofUser().path(Tool.KUBECTL), "kustomize", folder)
                .output();

        JsonNode pod = Stream.of(built.split("(?m)^---$", -1))
                .map(document -> new KubernetesSerialization().unmarshal(document, JsonNode.class))
                .filter(resource -> resource.get("kind").asText().equals(kind))
                .findFirst()
                .orElseThrow()
                .at(podAt);
        assertThat(pod.at("/spec/runtimeClassName").asText()).isEqualTo(Names.RUNTIME_CLASS);
        assertThat(pod.at("/metadata/annotations")
                        .path(Names.CLOCK_FOLLOW_ANNOTATION)
                        .asText())
                .isEqualTo("mine");
    }
}
