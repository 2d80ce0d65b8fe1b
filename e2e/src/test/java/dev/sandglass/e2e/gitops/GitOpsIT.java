package dev.sandglass.e2e.gitops;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples in examples/gitops, and Helm's wait, which follows the same rules as Flux's. */
@EndToEnd
class GitOpsIT {
    private static final Project ROOT = Project.find();
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private static final List<Step> USERS_FIRST = List.of(
            new Step("tester", "WaitingForPool"),
            new Step("testers", "WaitingForSnapshot"),
            new Step("fixture", "WaitingForSandbox"));
    private static final List<Step> SOURCE_WITHOUT_ITS_SNAPSHOT =
            List.of(new Step("source", "Paused"), new Step("testers", "WaitingForSnapshot"));

    /** A resource to apply, and the reason that its Ready condition then has. */
    private record Step(String resource, String reason) {}

    private static JsonNode fluxSpec(String kind) throws IOException {
        return Stream.of(Files.readString(ROOT.resolve("examples/gitops/flux.yaml"))
                        .split("---\n", -1))
                .map(document -> YAML.unmarshal(document, JsonNode.class))
                .filter(resource -> resource.get("kind").asText().equals(kind))
                .findFirst()
                .orElseThrow()
                .get("spec");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resourcesConvergeInTheWorstOrderAndLeaveNoDrift(boolean serverSide, TestNamespace namespace)
            throws IOException {
        Path overlay = ROOT.resolve(fluxSpec("Kustomization").get("path").asText());
        String how = "--server-side=" + serverSide;

        applyOneByOne(namespace, overlay, how, serverSide ? USERS_FIRST : SOURCE_WITHOUT_ITS_SNAPSHOT);
        List<String> all = namespace
                .kubectl("apply", how, "--output=name", "--kustomize")
                .with(overlay)
                .output()
                .lines()
                .toList();
        all.forEach(resource -> namespace.awaitCondition(resource, "Ready"));

        String pod = namespace.get("sbx/tester").at("/status/podName").asText();
        assertThat(namespace.exec(pod, "sh", "-c", "cat /fixture; date -u +%F")).isEqualTo("prepared\n2028-02-29");
        assertNoDrift(namespace, overlay, how, all);
        assertHealthyForArgo(namespace, all);
    }

    private static void applyOneByOne(TestNamespace namespace, Path overlay, String how, List<Step> order) {
        List<String> documents =
                List.of(namespace.kubectl("kustomize").with(overlay).output().split("---\n", -1));
        for (Step step : order) {
            String document = documents.stream()
                    .filter(found -> found.contains("\n  name: " + step.resource() + "\n"))
                    .findFirst()
                    .orElseThrow();
            String resource = namespace
                    .kubectl("apply", how, "--output=name", "--filename=-")
                    .input(document)
                    .output();
            eventually(resource + " to be " + step.reason())
                    .until(() -> SandboxHandle.condition(namespace.get(resource).path("status"), "Ready", "reason")
                            .equals(step.reason()));
        }
    }

    private static void assertNoDrift(TestNamespace namespace, Path overlay, String how, List<String> all) {
        // A diff of a resource whose status changes meanwhile is asked again.
        eventually("no drift")
                .untilAsserted(() -> assertThat(namespace
                                .kubectl("diff", how, "--kustomize")
                                .with(overlay)
                                .run())
                        .isEqualTo(new Result(0, "", "")));
        assertThat(all)
                .allSatisfy(resource -> assertThat(namespace
                                .get(resource)
                                .at("/metadata/generation")
                                .asInt())
                        .isOne());
    }

    private static void assertHealthyForArgo(TestNamespace namespace, List<String> all) {
        namespace.kubectl("create", "configmap", "argocd-cm").output();
        namespace
                .kubectl("patch", "configmap", "argocd-cm", "--patch-file")
                .with(ArgoHealth.PATCH)
                .output();
        JsonNode checks = namespace.get("configmap/argocd-cm");
        assertThat(all)
                .allSatisfy(resource -> assertThat(
                                ArgoHealth.of(namespace.get(resource), checks).status())
                        .isEqualTo("Healthy"));
        assertThat(ArgoHealth.of(namespace.get("sbx/source"), checks).message())
                .isEqualTo("Paused: The sandbox is paused");
    }

    @Test
    void fluxReleaseNamesAChartThatHasNoLinksAndTakesItsValues(TestCluster cluster) throws IOException {
        JsonNode release = fluxSpec("HelmRelease");
        Path chart = ROOT.resolve(release.at("/chart/spec/chart").asText());

        String rendered = cluster.helm("template", chart.toString(), "--kube-version=1.34.0", "--values=-")
                .input(release.get("values").toString())
                .output();

        assertThat(rendered).contains("REGISTRY/sandglass:", "name: sandboxpools.sandglass.dev");
        try (Stream<Path> files = Files.walk(chart)) {
            assertThat(files).noneMatch(Files::isSymbolicLink);
        }
    }

    @Test
    void helmWaitsForSandboxesAndFailsOnAStalledOne(TestCluster cluster, TestNamespace namespace, @TempDir Path folder)
            throws IOException {
        assumeTrue(cluster.clients().hasHelm4(), "Helm 3 waits for no custom resource");
        var chart = new UserChart(cluster, namespace, folder);
        chart.add(
                "good",
                SandboxHandle.manifest("running", SandboxHandle.BUSYBOX + ", clock: {start: '1999-06-01T00:00:00Z'}")
                        + SandboxHandle.manifest(
                                "paused", SandboxHandle.BUSYBOX + ", clock: {offset: 1h}, state: Paused"));

        chart.install().with("--wait").output();

        assertThat(namespace.get("sbx/paused").at("/status/phase").asText()).isEqualTo("Paused");
        assertThat(new SandboxHandle(namespace, "running").year()).isEqualTo("1999");

        chart.add("bad", SandboxHandle.manifest("stalled", SandboxHandle.BUSYBOX + ", clock: {offset: -100y}"));
        chart.assertWaitFails("stalled", "Failed");
    }
}
