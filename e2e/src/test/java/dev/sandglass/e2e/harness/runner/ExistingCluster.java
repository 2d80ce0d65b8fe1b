package dev.sandglass.e2e.harness.runner;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The cluster of a kubeconfig's current context. A privileged pod on each node stands in for a login there. */
public final class ExistingCluster implements Cluster {
    private static final String NAMESPACE = "sandglass-test-shells";
    private static final String SHELL = """
            apiVersion: v1
            kind: Pod
            metadata: {name: "%1$s"}
            spec:
              nodeName: "%1$s"
              hostPID: true
              hostNetwork: true
              terminationGracePeriodSeconds: 1
              tolerations: [{operator: Exists}]
              containers:
                - {name: shell, image: "%2$s", command: [sleep, "86400"], securityContext: {privileged: true}}
            """;

    private final Clients clients;
    private final List<String> nodes;

    private ExistingCluster(Clients clients) {
        this.clients = clients;
        this.nodes = clients.kubectl("get", "nodes", "--selector=kubernetes.io/os=linux", "--output=name")
                .output()
                .lines()
                .map(line -> line.substring("node/".length()))
                .toList();
    }

    public static ExistingCluster attach(Path kubeconfig, Tools tools) {
        if (!Files.isRegularFile(kubeconfig)) {
            throw new Failure("CLUSTER \"%s\" is not a file; use local, up, k3s or the path of a kubeconfig"
                    .formatted(kubeconfig));
        }
        var cluster = new ExistingCluster(new Clients(tools, kubeconfig));
        cluster.apply("""
                apiVersion: v1
                kind: Namespace
                metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: privileged}}
                """.formatted(NAMESPACE));
        cluster.kubectl("wait", "serviceaccount/default", "--for=create", "--timeout=5m")
                .output();
        cluster.nodes.forEach(node -> cluster.apply(SHELL.formatted(node, Images.BUSYBOX)));
        cluster.kubectl("wait", "pods", "--all", "--for=condition=Ready", "--timeout=5m")
                .output();
        return cluster;
    }

    @Override
    public Path kubeconfig() {
        return clients.kubeconfig();
    }

    @Override
    public List<String> nodes() {
        return nodes;
    }

    /** The node's own env looks the command up, because busybox would prefer an applet of that name. */
    @Override
    public Command onNode(String node, String... command) {
        return kubectl("exec", "--stdin", node, "--", "nsenter", "-t", "1", "-m", "-u", "-i", "--")
                .with("/usr/bin/env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
                .withAll(List.of(command));
    }

    @Override
    public void close() {
        kubectl("delete", "namespace", NAMESPACE).output();
    }

    private void apply(String yaml) {
        kubectl("apply", "--filename=-").input(yaml).output();
    }

    private Command kubectl(String... arguments) {
        return clients.kubectl("--namespace", NAMESPACE).withAll(List.of(arguments));
    }
}
