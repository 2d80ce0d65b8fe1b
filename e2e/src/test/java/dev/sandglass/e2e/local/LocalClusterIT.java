package dev.sandglass.e2e.local;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Pin;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@EndToEnd
class LocalClusterIT {
    @BeforeEach
    void needsTheLocalCluster(TestCluster cluster) {
        assumeTrue(cluster.isLocal(), "these are promises of the local cluster");
    }

    @Test
    void everyNodeHasNamespacesOfItsOwn(TestCluster cluster) throws IOException {
        List<String> namespaces = new ArrayList<>();
        for (String kind : List.of("cgroup", "mnt", "net", "pid", "uts")) {
            namespaces.add(
                    Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString());
            cluster.nodes()
                    .forEach(node -> namespaces.add(cluster.onNode(node, "readlink", "/proc/1/ns/" + kind)
                            .output()));
        }
        assertThat(namespaces).doesNotHaveDuplicates();
    }

    @Test
    void sandboxesRunOnThePinnedReleasesOnSystrap(TestCluster cluster, TestNamespace namespace) throws IOException {
        Guests.start(namespace, "pinned", "clock: {offset: 1d}");
        Sentry sentry = Sentry.of(cluster, namespace, "pinned");
        String gvisor = Pin.of(cluster.project(), "gvisor").version();
        String containerd = Pin.of(cluster.project(), "containerd").version();

        assertThat(sentry.plan()).contains("flag --platform=systrap");
        assertThat(cluster.sh(sentry.node(), sentry.plan().get(0).replaceFirst("^runsc ", "") + " --version"))
                .contains(gvisor.substring(gvisor.lastIndexOf('-')));
        assertThat(namespace
                        .get("node/" + sentry.node())
                        .at("/status/nodeInfo/containerRuntimeVersion")
                        .asText())
                .isEqualTo(containerd.replaceFirst("v", "containerd://"));
    }

    @Test
    void testsHaveOnlyTheHttpClientThatTheJavaClientShipsWith() {
        assertThat(ServiceLoader.load(HttpClient.Factory.class))
                .singleElement()
                .isInstanceOf(JdkHttpClientFactory.class);
    }

    @Test
    void whatANodeWritesStaysOnIt(TestCluster cluster, TestNamespace namespace) {
        for (String folder : List.of("/etc/containerd", "/usr/local/bin", "/var/lib", "/var/log", "/run", "/tmp")) {
            String file = folder + "/" + namespace.name();
            cluster.onNode(cluster.nodes().get(0), "touch", file).output();

            assertThat(Path.of(file)).doesNotExist();
            assertThat(cluster.nodes())
                    .filteredOn(node -> cluster.onNode(node, "rm", file).run().succeeded())
                    .containsExactly(cluster.nodes().get(0));
        }
    }

    @Test
    void podsOnEveryNodeReachAService(TestCluster cluster, TestNamespace namespace) {
        for (String node : cluster.nodes()) {
            namespace.apply(
                    pod(node, node, Images.BUSYBOX, "hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp"));
        }
        String server = cluster.nodes().get(0);
        namespace
                .kubectl("expose", "pod", server, "--port=80", "--target-port=8080")
                .output();
        String url = "http://"
                + namespace.get("service/" + server).at("/spec/clusterIP").asText();

        for (String node : cluster.nodes()) {
            namespace.awaitPod(node);
            eventually("an answer on " + node)
                    .untilAsserted(() -> assertThat(namespace
                                    .tryExec(node, "timeout", "10", "wget", "-qO-", url)
                                    .output())
                            .isEqualTo(server + "\n"));
        }
    }

    @Test
    void testImagesRunTheirPrograms(TestCluster cluster, TestNamespace namespace) {
        String node = cluster.nodes().get(cluster.nodes().size() - 1);
        namespace.apply(pod("c", node, Images.PROGRAMS, "exec sleep 3600"));
        namespace.apply(pod("jvm", node, Images.JVM, "exec sleep 3600"));
        namespace.awaitPod("c");
        namespace.awaitPod("jvm");

        assertThat(namespace.exec("c", "hello")).isEqualTo("hello");
        assertThat(namespace.exec("jvm", "java", "dev.sandglass.e2e.guest.Hello"))
                .isEqualTo("hello");
        assertThat(namespace.tryExec("c", "sh", "-c", "exit 7").exitCode()).isEqualTo(7);
        assertThat(namespace.exec("c", "grep", "SigIgn", "/proc/1/status")).doesNotContainPattern("[2367abef]$");
    }

    static String pod(String name, String node, String image, String script) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {name: %1$s, labels: {app: %1$s}}
                spec:
                  nodeName: %2$s
                  containers: [{name: main, image: "%3$s", command: [sh, -c, "%4$s"]}]
                """.formatted(name, node, image, script);
    }
}
