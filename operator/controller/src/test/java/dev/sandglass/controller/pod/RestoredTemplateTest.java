package dev.sandglass.controller.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.node.Nodes;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestoredTemplateTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final Pod SOURCE = YAML.unmarshal("""
            metadata:
              labels: {app: a, sandglass.dev/sandbox: source}
              annotations: {note: n, sandglass.dev/clock-offset: "5", sandglass.dev/network: none, sandglass.dev/state: paused}
            spec:
              nodeName: one
              priority: 0
              nodeSelector: {kubernetes.io/hostname: one, disk: ssd}
              volumes: [{name: kube-api-access-abcde}]
              initContainers:
                - {name: setup, image: b}
                - {name: sidecar, image: b, restartPolicy: Always, startupProbe: {exec: {command: [ls]}}}
              containers:
                - name: main
                  image: example.com/app:latest
                  imagePullPolicy: Always
                  command: [sh]
                  args: [run]
                  env: [{name: A, value: a}, {name: B, value: b}]
                  resources: {limits: {cpu: 500m}}
                  volumeMounts: [{name: kube-api-access-abcde}]
            status:
              initContainerStatuses: [{name: sidecar, imageID: "sha256:0b"}]
              containerStatuses: [{name: main, imageID: "example.com/app@sha256:0a"}]
            """, Pod.class);

    @Test
    void restoreHasTheSourcesImagesAndNetworkButNotItsClockOrNode() {
        Pod pod = restore(SOURCE, "filesystem", "Bucket", "");

        assertThat(RecordedTemplate.containers(pod.getSpec()).map(c -> c.getImage() + " " + c.getImagePullPolicy()))
                .containsExactly("b null", "sha256:0b Never", "example.com/app@sha256:0a Always");
        assertThat(RuntimeRequest.fromAnnotations(pod.getMetadata().getAnnotations(), Instant.EPOCH))
                .isEqualTo(new RuntimeRequest(ClockRequest.NONE, true, "snap", "u"));
        assertThat(pod.getMetadata().getAnnotations()).containsKey("note").doesNotContainKey(Names.STATE_ANNOTATION);
        assertThat(pod.getMetadata().getLabels()).isEqualTo(Map.of("app", "a"));
        assertThat(YAML.asJson(pod.getSpec()))
                .contains("\"disk\"", "500m")
                .doesNotContain("\"one\"", "priority", "kube-api-access");
    }

    @Test
    void restoreChoosesItsOwnClockAndNetwork() {
        assertThat(restore(SOURCE, "memory", "Node", "clock: {offset: 1h}, network: Cluster")
                        .getMetadata()
                        .getAnnotations())
                .containsEntry(Names.CLOCK_OFFSET_ANNOTATION, "3600")
                .doesNotContainKey(Names.NETWORK_ANNOTATION);
    }

    @Test
    void dataOnANodeBindsThatRestoreAndNoLaterOne() {
        Pod bound = restore(SOURCE, "filesystem", "Node", "");

        assertThat(YAML.asJson(bound.getSpec().getAffinity())).contains("\"key\":\"metadata.name\"", "[\"one\"]");
        assertThat(YAML.asJson(restore(bound, "filesystem", "Bucket", "").getSpec()))
                .doesNotContain("nodeSelectorTerms");
    }

    @Test
    void restoreKeepsTheUsersSelectorAndNotThatOfTheRuntimeClass() {
        Pod admitted = restore(SOURCE, "filesystem", "Bucket", "");
        admitted.getSpec().getNodeSelector().put("pool", "sandboxes");

        assertThat(restore(admitted, "filesystem", "Bucket", "").getSpec().getNodeSelector())
                .isEqualTo(Map.of("disk", "ssd"));
    }

    @Test
    void filesystemRestoreReplacesTheCommandAndAddsToTheEnvironment() {
        Container main = restore(
                        SOURCE, "filesystem", "Node", "command: [ls], env: [{name: C, value: c}, {name: A, value: z}]")
                .getSpec()
                .getContainers()
                .get(0);

        assertThat(main.getCommand()).containsExactly("ls");
        assertThat(main.getArgs()).isEmpty();
        assertThat(main.getEnv()).extracting(EnvVar::getValue).containsExactly("z", "b", "c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            command: [ls]                | spec.command differs
            env: [{name: A, value: z}]   | spec.env A differs
            """)
    void memoryRestoreRefusesAnotherProgram(String fields, String message) {
        assertThatThrownBy(() -> restore(SOURCE, "memory", "Node", fields))
                .isInstanceOf(InvalidSpecException.class)
                .hasMessageContaining(message);
    }

    @Test
    void memoryRestoreSkipsInitContainersAndItsOwnSnapshotsHaveThemAgain() {
        Pod pod = restore(SOURCE, "memory", "Node", "command: [sh, run], env: [{name: A, value: a}]");

        assertThat(pod.getSpec().getInitContainers())
                .extracting(Container::getName)
                .containsExactly("sidecar");
        assertThat(pod.getSpec().getInitContainers().get(0).getStartupProbe()).isNull();
        assertThat(restore(pod, "filesystem", "Node", "").getSpec().getInitContainers())
                .isEqualTo(restore(SOURCE, "filesystem", "Node", "").getSpec().getInitContainers());
    }

    private static Pod restore(Pod source, String type, String storage, String fields) {
        PodView view = new PodView(source);
        SandboxSnapshot snapshot = YAML.unmarshal(
                """
                metadata: {name: snap, uid: u}
                status: {nodeName: one, storage: %s, order: {podName: a, podUid: b, type: %s}, network: %s, podTemplate: %s}
                """.formatted(storage, type, YAML.asJson(RecordedTemplate.networkOf(view)), RecordedTemplate.of(view)),
                SandboxSnapshot.class);
        Sandbox sandbox =
                YAML.unmarshal("metadata: {name: box}\nspec: {from: {snapshot: snap}, " + fields + "}", Sandbox.class);
        return PodPlan.of(sandbox.readSpec(), Instant.EPOCH)
                .toRestoredPod(snapshot, Nodes.NONE, "box", Map.of(), sandbox);
    }
}
