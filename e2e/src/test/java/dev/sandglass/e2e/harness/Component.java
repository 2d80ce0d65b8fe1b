package dev.sandglass.e2e.harness;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import dev.sandglass.devtool.cluster.Release;
import dev.sandglass.devtool.host.Command;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;

/** The controller or the agent. Only a {@link Disruptive} test may stop or kill one. */
public final class Component {
    private static final int KILLED = 137;

    private final String workload;
    private final String name;
    private final String selector;
    private final Clients clients;
    private final KubernetesClient client;
    private final Cluster cluster;
    private String undo = "";
    private boolean killed;

    Component(String workload, String name, Clients clients, KubernetesClient client, Cluster cluster) {
        this.workload = workload;
        this.name = name;
        this.selector = "app.kubernetes.io/component=" + name;
        this.clients = clients;
        this.client = client;
        this.cluster = cluster;
    }

    public List<Pod> pods() {
        return client.pods()
                .inNamespace(Release.NAMESPACE)
                .withLabelSelector(selector)
                .list()
                .getItems();
    }

    /** A piece of shell that stands for its process id on a node, or for nothing. It needs no API server or containerd. */
    public String pidInShell() {
        return "$(grep -ls '/opt/sandglass/%s[.]jar' /proc/[0-9]*/cmdline | head -n 1 | cut -d / -f 3)".formatted(name);
    }

    public String logs() {
        return kubectl("logs", "--selector", selector, "--tail=-1").output();
    }

    /** Fetches a path such as {@code /metrics} from one of its pods, through the API server. */
    public Command fetch(Pod pod, int port, String path) {
        return clients.kubectl(
                "get",
                "--raw",
                "/api/v1/namespaces/%s/pods/%s:%d/proxy%s"
                        .formatted(Release.NAMESPACE, pod.getMetadata().getName(), port, path));
    }

    /** Returns when its last pod is gone. */
    public void stop() {
        if (workload.equals(Release.AGENT)) {
            // A DaemonSet cannot be scaled, but it can be told to match no node.
            String selecting = "{\"spec\":{\"template\":{\"spec\":{\"nodeSelector\":{\"test/stopped\":%s}}}}}";
            undo = selecting.formatted("null");
            patch(selecting.formatted("\"true\""));
        } else if (undo.isEmpty()) {
            String scaling = "{\"spec\":{\"replicas\":%s}}";
            undo = scaling.formatted(kubectl("get", workload, "--output=jsonpath={.spec.replicas}")
                    .output());
            patch(scaling.formatted(0));
        }
        eventually(workload + " to have no pods").until(() -> pods().isEmpty());
        killed = false;
    }

    /** Undoes {@link #stop}, if it was called, without waiting. */
    public void resume() {
        if (!undo.isEmpty()) {
            patch(undo);
            undo = "";
        }
    }

    /** Undoes {@link #stop}, if it was called, and returns when its pods are ready. */
    public void start() {
        resume();
        kubectl("rollout", "status", workload, "--timeout=5m").output();
    }

    /** Deletes its pods, and returns when new ones are ready. */
    public void restart() {
        int count = pods().size();
        kubectl("delete", "pods", "--selector", selector).output();
        eventually("new pods of " + workload)
                .until(() -> pods().stream().filter(Readiness::isPodReady).count() == count);
    }

    /** Sends SIGKILL to its containers, as a crash would, and returns at once. The kubelet restarts them. */
    public void kill() {
        List<Pod> victims = pods();
        assertThat(victims).as("pods of %s", workload).isNotEmpty();
        for (Pod pod : victims) {
            String container = pod.getStatus()
                    .getContainerStatuses()
                    .get(0)
                    .getContainerID()
                    .replaceFirst(".*//", "");
            cluster.onNode(
                            pod.getSpec().getNodeName(),
                            "ctr",
                            "--namespace=k8s.io",
                            "tasks",
                            "kill",
                            "--signal=KILL",
                            container)
                    .output();
        }
        killed = true;
    }

    /** Waits until the kubelet has restarted all that {@link #kill} ended. */
    public void awaitRestart() {
        eventually("the restart of " + workload)
                .until(() -> pods().stream()
                        .map(pod -> pod.getStatus().getContainerStatuses().get(0))
                        .allMatch(container -> container.getLastState().getTerminated() != null
                                && container.getLastState().getTerminated().getExitCode() == KILLED
                                && container.getState().getRunning() != null));
    }

    /** Fresh pods forget the kubelet's back-off, which would double with every test that kills them. */
    void restore() {
        if (!undo.isEmpty()) {
            start();
        } else if (killed) {
            restart();
        }
        killed = false;
    }

    private void patch(String json) {
        kubectl("patch", workload, "--type=merge", "--patch", json).output();
    }

    private Command kubectl(String... arguments) {
        return clients.kubectl("--namespace", Release.NAMESPACE).withAll(List.of(arguments));
    }
}
