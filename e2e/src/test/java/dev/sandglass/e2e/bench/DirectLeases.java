package dev.sandglass.e2e.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.concurrent.TimeUnit;

/**
 * A lease's three writes made directly: its creation, the claim on a pod, and its status. They go to a copy of the
 * Sandbox's CRD in another group, which costs the API server the same and which no controller watches.
 */
final class DirectLeases implements AutoCloseable {
    private static final String GROUP = "baseline.sandglass.dev";

    private final KubernetesClient client;
    private final CustomResourceDefinition definition;

    @Group(GROUP)
    @Version("v1alpha1")
    @Kind("Sandbox")
    public static final class Copy extends CustomResource<JsonNode, SandboxStatus> implements Namespaced {}

    DirectLeases(TestNamespace namespace) {
        client = namespace.client();
        var definitions = client.apiextensions().v1().customResourceDefinitions();
        var spec = definitions.withName("sandboxes.sandglass.dev").require().getSpec();
        spec.setGroup(GROUP);
        spec.getNames().setShortNames(null);
        spec.getNames().setCategories(null);
        definition = definitions
                .resource(new CustomResourceDefinitionBuilder()
                        .withNewMetadata()
                        .withName("sandboxes." + GROUP)
                        .endMetadata()
                        .withSpec(spec)
                        .build())
                .create();
        namespace.awaitCondition("crd/sandboxes." + GROUP, "Established");
    }

    /** Fills in a lease of that pool. */
    static <T extends CustomResource<JsonNode, ?>> T lease(T empty, String name, String pool) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        spec.putObject("from").put("pool", pool);
        empty.setMetadata(new ObjectMetaBuilder().withName(name).build());
        empty.setSpec(spec);
        return empty;
    }

    /** Follows the later changes of all resources of that kind. */
    static <T extends HasMetadata> Changes<T> changes(TestNamespace namespace, Class<T> kind) {
        var all = namespace.client().resources(kind);
        return new Changes<>(all.withResourceVersion(all.list().getMetadata().getResourceVersion()));
    }

    /** A pod like that member, of which no pool knows. */
    Pod createLike(Pod member, String name) {
        return client.resource(new PodBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .withNewSpecLike(member.getSpec())
                        .withOverhead(null)
                        .endSpec()
                        .build())
                .create();
    }

    void lease(String name, Pod pod, SandboxStatus status) {
        Copy created = client.resource(lease(new Copy(), name, "pool")).create();
        client.resource(pod).patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"metadata": {"labels": {"lease": "%1$s"}, "ownerReferences": [{"apiVersion": "%2$s", "kind": "Sandbox",
                  "name": "%1$s", "uid": "%3$s", "controller": true, "blockOwnerDeletion": true}]}}
                """.formatted(
                        name, created.getApiVersion(), created.getMetadata().getUid()));
        created.setStatus(status);
        client.resource(created).updateStatus();
    }

    @Override
    public void close() {
        client.resource(definition)
                .withTimeout(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .delete();
    }
}
