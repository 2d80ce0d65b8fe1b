package dev.sandglass.e2e.harness;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Result;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;

/** A namespace that is deleted after its test or class. Resources are named as for kubectl: {@code sbx/NAME}. */
public final class TestNamespace implements AutoCloseable {
    private static final Map<String, String> PATHS = Map.of(
            "pod",
            "/api/v1/namespaces/%s/pods/%s",
            "sbx",
            "/apis/sandglass.dev/v1alpha1/namespaces/%s/sandboxes/%s",
            "sandboxclock",
            "/apis/sandglass.dev/v1alpha1/namespaces/%s/sandboxclocks/%s",
            "sandboxpool",
            "/apis/sandglass.dev/v1alpha1/namespaces/%s/sandboxpools/%s",
            "sandboxsnapshot",
            "/apis/sandglass.dev/v1alpha1/namespaces/%s/sandboxsnapshots/%s");

    private final String name;
    private final Clients clients;
    private final KubernetesClient client;

    TestNamespace(String prefix, Clients clients, KubernetesClient client) {
        var wanted = new NamespaceBuilder()
                .withNewMetadata()
                .withGenerateName(prefix + "-")
                .endMetadata();
        this.name = client.resource(wanted.build()).create().getMetadata().getName();
        this.clients = clients;
        this.client = client.adapt(NamespacedKubernetesClient.class).inNamespace(name);
        // The API server refuses pods until it exists.
        eventually("the default service account")
                .until(() -> this.client.serviceAccounts().withName("default").get() != null);
    }

    public String name() {
        return name;
    }

    /** A client whose default namespace is this one. Do not close it. */
    public KubernetesClient client() {
        return client;
    }

    /** End it with {@code run()} for the exit code and output, or {@code output()} if it must succeed. */
    public Command kubectl(String... arguments) {
        return clients.kubectl("--namespace", name).withAll(List.of(arguments));
    }

    public void apply(String yaml) {
        kubectl("apply", "--filename=-").input(yaml).output();
    }

    public Result tryApply(String yaml) {
        return kubectl("apply", "--filename=-").input(yaml).run();
    }

    /** Runs a command that must succeed in a pod's default container, and returns what it printed. */
    public String exec(String pod, String... command) {
        return kubectl("exec", pod, "--").withAll(List.of(command)).output();
    }

    /** As {@link #exec}, in that container. */
    public String execIn(String pod, String container, String... command) {
        return kubectl("exec", pod, "--container", container, "--")
                .withAll(List.of(command))
                .output();
    }

    public Result tryExec(String pod, String... command) {
        return kubectl("exec", pod, "--").withAll(List.of(command)).run();
    }

    /** The resources of these kinds, such as {@code sbx,pods}, as kubectl names them. */
    public List<String> names(String kinds) {
        return kubectl("get", kinds, "--output=name").output().lines().toList();
    }

    /** A resource that exists. Tests poll with this, so the usual kinds are spared the start of kubectl. */
    public JsonNode get(String resource) {
        String[] parts = resource.split("/", -1);
        String path = parts.length == 2 ? PATHS.get(parts[0].replace(".sandglass.dev", "")) : null;
        String json = path == null ? null : client.raw(path.formatted(name, parts[1]));
        JsonNode found = client.getKubernetesSerialization()
                .unmarshal(
                        json != null
                                ? json
                                : kubectl("get", resource, "--output=json").output(),
                        JsonNode.class);
        if (found.get("metadata") instanceof ObjectNode metadata) {
            metadata.remove("managedFields");
        }
        return found;
    }

    /** Waits for a condition such as {@code Ready} or {@code Ready=False} of a resource that exists. */
    public void awaitCondition(String resource, String condition) {
        kubectl("wait", resource, "--for=condition=" + condition, "--timeout=" + Eventually.PATIENCE.toSeconds() + "s")
                .output();
    }

    /** Waits until the pod exists and is ready. */
    public Pod awaitPod(String pod) {
        return eventually("pod " + pod + " to be ready")
                .until(() -> client.pods().withName(pod).get(), found -> found != null && Readiness.isPodReady(found));
    }

    /** The Events about resources of that name, of any kind. */
    public List<Event> events(String resourceName) {
        return client.v1()
                .events()
                .withField("involvedObject.name", resourceName)
                .list()
                .getItems();
    }

    /** Waits for an Event about a resource of that name whose message has all these words. */
    public void awaitEventSaying(String resourceName, String... words) {
        eventually("an Event about " + resourceName)
                .untilAsserted(() -> assertThat(events(resourceName))
                        .anySatisfy(event -> assertThat(event.getMessage()).contains(words)));
    }

    public String describe() {
        return kubectl("get", "pods", "--output=wide").run().output()
                + kubectl("get", "sbx", "--output=yaml").run().output()
                + kubectl("events").run().output();
    }

    /** Does not wait. The short grace period keeps finished tests' guests from loading the machine. */
    @Override
    public void close() {
        client.namespaces().withName(name).delete();
        client.pods()
                .list()
                .getItems()
                .forEach(pod -> client.resource(pod).withGracePeriod(1).delete());
    }
}
