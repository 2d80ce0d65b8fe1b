package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

/** What keeps a Sandbox from starting is in its conditions, and it starts once that is gone. */
@EndToEnd
class ObstaclesIT {
    @Test
    void foreignPodOfTheSameNameIsLeftAlone(TestNamespace namespace) {
        namespace.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: taken}
                spec: {nodeSelector: {runs: nowhere}, containers: [{name: a, image: b}]}
                """);
        SandboxHandle sandbox = SandboxHandle.create(namespace, "taken", BUSYBOX);

        assertThat(sandbox.await("NameTaken").has("podName")).isFalse();
        assertThat(sandbox.pod().getMetadata().getOwnerReferences()).isEmpty();

        namespace.kubectl("delete", "pod/taken").output();
        assertThat(sandbox.await("Running").path("starts").asInt()).isEqualTo(1);
    }

    @Test
    void quotaAndPodSecurityHoldThePodBack(TestNamespace namespace) {
        String level = "pod-security.kubernetes.io/enforce";
        namespace.kubectl("create", "quota", "none", "--hard=pods=0").output();
        namespace
                .kubectl("label", "namespace", namespace.name(), level + "=restricted")
                .output();
        SandboxHandle sandbox = SandboxHandle.create(namespace, "held", BUSYBOX);
        assertThat(condition(sandbox.await("PodSecurity"), "Stalled", "message"))
                .contains("restricted", "runAsNonRoot");

        namespace
                .kubectl("label", "--overwrite", "namespace", namespace.name(), level + "=baseline")
                .output();
        assertThat(condition(sandbox.await("QuotaExceeded"), "Reconciling", "message"))
                .contains("exceeded quota: none");

        namespace.kubectl("delete", "quota", "none").output();
        sandbox.await("Running");
    }

    @Test
    void editMendsASandboxThatNeverRan(TestNamespace namespace) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, "mended", BUSYBOX + ", nodeSelector: {runs: nowhere}");
        assertThat(condition(sandbox.await("Unschedulable"), "Ready", "message"))
                .contains("selector");

        String template = "podTemplate: {spec: {terminationGracePeriodSeconds: 0, %s}}";
        sandbox.edit(template.formatted("containers: [{name: a, image: absent, imagePullPolicy: Never}]"));
        assertThat(condition(sandbox.await("ImagePullFailed"), "Ready", "message"))
                .contains("absent");

        sandbox.edit(template.formatted("volumes: [{name: v, configMap: {name: missing}}], containers: [{name: a, "
                + BUSYBOX + ", volumeMounts: [{name: v, mountPath: /v}]}]"));
        assertThat(condition(sandbox.await("VolumeError"), "Ready", "message")).contains("\"missing\" not found");

        sandbox.edit(BUSYBOX).await("Running");
    }
}
