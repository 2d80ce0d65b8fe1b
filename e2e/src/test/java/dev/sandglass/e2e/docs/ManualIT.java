package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The short examples of the README and the reference pages. */
@EndToEnd
class ManualIT {
    @Test
    void firstSandboxRunsAndPauses(
            @From(page = "README.md", with = "kind: Sandbox") Example manifest,
            @From(page = "README.md", with = "kubectl apply") Example session,
            @From(page = "docs/sandboxes.md", with = "condition=Paused") Example pause,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        manifest.saveAs("last-year.yaml", user);

        List<String> printed = session.replace("$ make up && . .cluster/env\n", "")
                .replace("$ make down\n", "")
                .replace("=Ready", "=Ready --timeout=5m")
                .type(user);
        user.bash(pause.replace("NAME", "last-year")
                        .replace("=Paused", "=Paused --timeout=5m")
                        .text())
                .output();

        List<Instant> nodeAndGuest = printed.get(1).lines().map(Example::date).toList();
        assertThat(nodeAndGuest.get(1))
                .isCloseTo(nodeAndGuest.get(0).minus(Duration.ofDays(400)), within(Duration.ofMinutes(5)));
        assertThat(namespace.get("sbx/last-year").at("/status/clock/frozenAt").asText())
                .isNotEmpty();
    }

    @Test
    void clocksApplyAndASnapshotTakesAnother(
            @From(page = "docs/clock.md", with = "offset: -400d") Example offset,
            @From(page = "docs/clock.md", with = "start: \"2025") Example start,
            @From(page = "docs/snapshots.md", with = "name: next-year") Example snapshot,
            @From(page = "docs/snapshots.md", with = "name: what-if") Example fork,
            UserShell user,
            TestNamespace namespace) {
        namespace.apply(sandbox("prepared", offset) + sandbox("dated", start) + "---\n" + snapshot.text() + "---\n"
                + fork.text());

        Example.assertDaysFromNow(dateIn(user, "what-if"), 30);

        Example.assertDaysFromNow(dateIn(user, "next-year"), 365);
        Example.assertDaysFromNow(dateIn(user, "prepared"), -400);
        assertThat(Example.date(dateIn(user, "dated"))).isBetween("2025-03-01T00:00:00Z", "2025-03-01T01:00:00Z");
    }

    @Test
    void portIsForwardedAndAWorkspaceIsClaimed(
            @From(page = "docs/network.md", with = "kind: Sandbox") Example web,
            @From(page = "docs/network.md", with = "port-forward") Example session,
            @From(page = "docs/sandboxes.md", with = "volumeClaimTemplates") Example workspace,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        web.saveAs("web.yaml", user);
        namespace.apply(workspace.text());
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }

        // The lines share a shell, for the job in the background.
        List<String> printed = session.replace("$!\n$ ", "$!; ")
                .replace("18080", Integer.toString(port))
                .replace("=Ready", "=Ready --timeout=5m")
                .type(user);

        assertThat(printed.get(1)).contains("01 Jun 2031");
        eventually("the claim").until(() -> namespace.names("pvc").contains("persistentvolumeclaim/workspace-dev"));
    }

    @Test
    void nodeShowsItsSelfTest(
            @From(page = "docs/nodes.md", with = "jsonpath") Example query, UserShell user, TestCluster cluster) {
        assertThat(user.bash(query.replace("NAME", cluster.nodes().get(0)).text())
                        .output())
                .contains("\"passed\":true");
    }

    /** A dry run, since the bucket does not exist. The storage tests use one that does. */
    @Test
    void bucketSettingsReachTheAgents(
            @From(page = "docs/storage.md", with = "helm upgrade") Example setUp, UserShell user) {
        String rendered = user.bash(setUp.replace("create secret", "create --dry-run=client --output=yaml secret")
                        .replace("helm/sandglass", "target/dist/sandglass-0.1.0.tgz --dry-run=server")
                        .text())
                .output();

        assertThat(rendered.substring(rendered.indexOf("kind: DaemonSet")))
                .contains("https://s3.example.com", "snapshot-bucket");
    }

    @Test
    void patchesFitTheirResources(
            @From(page = "docs/guides/gitops.md", with = "argocd-cm") Example healthChecks,
            @From(page = "docs/operations.md", with = "finalizers") Example release,
            UserShell user,
            TestNamespace namespace,
            TestCluster cluster)
            throws IOException {
        Files.createSymbolicLink(
                user.home().resolve("examples"), cluster.project().resolve("examples"));
        namespace.apply("""
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: argocd-cm}
                ---
                apiVersion: sandglass.dev/v1alpha1
                kind: SandboxSnapshot
                metadata: {name: held, finalizers: [example.com/hold]}
                spec: {sandbox: missing}
                """);
        namespace.kubectl("delete", "sandboxsnapshot/held", "--wait=false").output();

        user.bash(healthChecks.replace("--namespace argocd ", "").text()).output();
        user.bash(release.replace("NAME", "held").text()).output();

        assertThat(namespace.get("configmap/argocd-cm").path("data")).hasSize(4);
        assertThat(namespace.names("sandboxsnapshots")).isEmpty();
    }

    @Test
    void nodeHasAShell(
            @From(page = "docs/development.md", with = "nsenter") Example enter, UserShell user, TestCluster cluster)
            throws IOException {
        assumeTrue(cluster.isLocal());
        Files.createSymbolicLink(
                user.home().resolve(".cluster"), cluster.clients().kubeconfig().getParent());

        assertThat(user.bash(enter.text())
                        .env("SHELL", "/bin/sh")
                        .input("uname -n\n")
                        .output())
                .endsWith("node1");
    }

    @Test
    void exampleTestIsOneThatRuns(
            @From(page = "docs/development.md", with = "class ExampleIT") Example test, TestCluster cluster) {
        assertThat(cluster.project().resolve("e2e/src/test/java/dev/sandglass/e2e/docs/ExampleIT.java"))
                .content()
                .endsWith(test.text());
    }

    private static String sandbox(String name, Example clock) {
        return """
                ---
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: %s}
                spec:
                  image: busybox:stable
                %s""".formatted(name, clock.text().indent(2));
    }

    private static String dateIn(UserShell user, String sandbox) {
        return user.sandglass("exec", sandbox, "--", "date", "-u").output();
    }
}
