package dev.sandglass.e2e.gitops;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.host.Command;
import dev.sandglass.e2e.host.Project;
import dev.sandglass.e2e.host.Result;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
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
        List<String> documents =
                List.of(namespace.kubectl("kustomize").with(overlay).output().split("---\n", -1));
        List<List<String>> order = serverSide
                ? List.of(
                        List.of("tester", "WaitingForPool"),
                        List.of("testers", "WaitingForSnapshot"),
                        List.of("fixture", "WaitingForSandbox"))
                : List.of(List.of("source", "Paused"), List.of("testers", "WaitingForSnapshot"));
        for (List<String> step : order) {
            String document = documents.stream()
                    .filter(found -> found.contains("\n  name: " + step.get(0) + "\n"))
                    .findFirst()
                    .orElseThrow();
            String resource = namespace
                    .kubectl("apply", how, "--output=name", "--filename=-")
                    .input(document)
                    .output();
            eventually(resource + " to be " + step.get(1))
                    .until(() -> SandboxHandle.condition(namespace.get(resource).path("status"), "Ready", "reason")
                            .equals(step.get(1)));
        }

        List<String> all = namespace
                .kubectl("apply", how, "--output=name", "--kustomize")
                .with(overlay)
                .output()
                .lines()
                .toList();

        all.forEach(resource -> namespace.awaitCondition(resource, "Ready"));
        String pod = namespace.get("sandbox/tester").at("/status/podName").asText();
        assertThat(namespace.exec(pod, "sh", "-c", "cat /fixture; date -u +%F")).isEqualTo("prepared\n2028-02-29");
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

        namespace.kubectl("create", "configmap", "argocd-cm").output();
        namespace
                .kubectl("patch", "configmap", "argocd-cm", "--patch-file")
                .with(ArgoHealth.PATCH)
                .output();
        JsonNode checks = namespace.get("configmap/argocd-cm");
        assertThat(all)
                .allSatisfy(resource -> assertThat(
                                ArgoHealth.of(namespace.get(resource), checks).status())
                        .isEqualTo(resource.endsWith("/source") ? "Suspended" : "Healthy"));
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
    void helmWaitsForSandboxesAndFailsOnAStalledOne(TestCluster cluster, TestNamespace namespace, @TempDir Path chart)
            throws IOException {
        assumeFalse(
                cluster.helm("version", "--short").output().startsWith("v3"), "Helm 3 waits for no custom resource");
        Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: user, version: 1.0.0}");
        Path templates = Files.createDirectory(chart.resolve("templates"));
        Files.writeString(
                templates.resolve("good.yaml"),
                SandboxHandle.manifest("running", SandboxHandle.BUSYBOX + ", clock: {start: '1999-06-01T00:00:00Z'}")
                        + SandboxHandle.manifest(
                                "paused", SandboxHandle.BUSYBOX + ", clock: {offset: 1h}, state: Paused"));
        Supplier<Command> install =
                () -> cluster.helm("upgrade", "--install", "user", chart.toString(), "--namespace", namespace.name());

        install.get().with("--wait").output();

        assertThat(namespace.get("sandbox/paused").at("/status/phase").asText()).isEqualTo("Paused");
        assertThat(new SandboxHandle(namespace, "running").year()).isEqualTo("1999");

        Files.writeString(
                templates.resolve("bad.yaml"),
                SandboxHandle.manifest("stalled", SandboxHandle.BUSYBOX + ", clock: {offset: -100y}"));
        // Some releases of Helm 4 wait out their time even for a resource that has failed.
        eventually("Helm to name the failure").untilAsserted(() -> {
            Result result = install.get().with("--wait", "--timeout=5s").run();
            assertThat(result.succeeded()).isFalse();
            assertThat(result.stderr()).contains("stalled", "Failed");
        });
    }
}
