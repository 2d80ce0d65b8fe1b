package dev.sandglass.controller.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.spec.InvalidSpecException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodPlanTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    @Test
    void imageGivesOneContainerThatStaysUpAndHasNoCredentials() {
        Pod pod = pod("image: b, network: None, clock: {offset: 4607409600}");

        assertThat(YAML.asJson(pod.getSpec())).isEqualTo("""
                {"automountServiceAccountToken":false,"containers":[{"image":"b","name":"main","stdin":true}],\
                "enableServiceLinks":false,"restartPolicy":"Never","runtimeClassName":"gvisor-sandglass",\
                "terminationGracePeriodSeconds":0}""");
        assertThat(pod.getMetadata().getAnnotations())
                .containsEntry("sandglass.dev/clock-offset", "4607409600")
                .containsEntry("sandglass.dev/network", "none");
    }

    @Test
    void templateKeepsWhatItAsksForAndFieldsOfANewerKubernetes() {
        Pod pod = pod("""
                podTemplate: {metadata: {name: other, labels: {app: a}, annotations: null},
                  spec: {automountServiceAccountToken: true, newField: 1, containers: [{name: a, image: b}]}}""");

        assertThat(pod.getMetadata().getName()).isEqualTo("box");
        assertThat(pod.getMetadata().getLabels()).isEqualTo(Map.of("app", "a", "owner", "box"));
        assertThat(pod.getSpec().getAutomountServiceAccountToken()).isTrue();
        assertThat(pod.getSpec().getAdditionalProperties()).containsEntry("newField", 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            network: None                                          | exactly one of image, podTemplate
            image: b, podTemplate: {}                              | exactly one of image, podTemplate
            image: b, clock: {ofset: 1}                            | spec.clock.ofset is unknown
            image: b, network: Host                                | spec.network has a value of the wrong type
            image: b, clock: [1]                                   | spec.clock has a value of the wrong type
            command: [a], podTemplate: {spec: {}}                  | move them into podTemplate.spec
            podTemplate: {}                                        | spec.podTemplate.spec is missing
            podTemplate: {clock: {offset: 1}, spec: {}}            | spec.podTemplate.clock is unknown
            podTemplate: {spec: {hostPID: true}}                   | spec.podTemplate.spec.hostPID would share
            podTemplate: {spec: {hostIPC: true}}                   | spec.podTemplate.spec.hostIPC would share
            podTemplate: {spec: {hostNetwork: true}}               | spec.podTemplate.spec.hostNetwork would share
            podTemplate: {spec: {runtimeClassName: runc}}          | "runc" would ignore the clock
            podTemplate: {metadata: {labels: {dev.gvisor.a: b}}}   | labels has the reserved key "dev.gvisor.a"
            podTemplate: {metadata: {annotations: {sandglass.dev/a: b}}} | annotations has the reserved key
            podTemplate: {spec: {containers: [{securityContext: {privileged: true}}]}} | containers[0].securityContext
            """)
    void refusesWhatAnotherVersionOfTheCrdMayLetThrough(String spec, String message) {
        assertThatThrownBy(() -> plan(spec))
                .isInstanceOf(InvalidSpecException.class)
                .hasMessageContaining(message);
    }

    @Test
    void revisionIgnoresSpellingOrderAndPolicies() {
        assertThat(revision("image: b, nodeSelector: {a: b, c: d}, clock: {offset: 1h}"))
                .isEqualTo(revision("image: b, nodeSelector: {c: d, a: b}, clock: {offset: 3600}, env: [],"
                        + " network: Cluster, onPodLost: Fail"))
                .isNotEqualTo(revision("image: b, nodeSelector: {a: b, c: d}, clock: {offset: 2h}"));
    }

    /** If this changes, an upgrade restarts every Sandbox that has updatePolicy: Recreate. */
    @Test
    void revisionIsTheSameInEveryRelease() {
        assertThat(revision("podTemplate: {spec: {containers: [{name: a, image: b}]}}, clock: {pause: freeze}"))
                .isEqualTo("097ad198cdc31827");
    }

    private static Sandbox sandbox(String spec) {
        return YAML.unmarshal("metadata: {name: box, uid: u}\nspec: {" + spec + "}", Sandbox.class);
    }

    private static PodPlan plan(String spec) {
        return PodPlan.of(sandbox(spec).readSpec(), Instant.EPOCH);
    }

    private static String revision(String spec) {
        return plan(spec).revision();
    }

    private static Pod pod(String spec) {
        return plan(spec).toPod("box", Map.of("owner", "box"), sandbox(spec));
    }
}
