package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.guest.OpenCommands;
import dev.sandglass.client.internal.kubeconfig.Connection;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The requests to one namespace of one cluster. Each fails with a {@link SandglassException}. */
public final class Cluster implements AutoCloseable {
    private final Connection connection;
    private final OpenCommands commands = new OpenCommands();
    private final Answers answers = new Answers();

    /** Reads the configuration, and sends nothing yet. */
    public Cluster(Target target) {
        connection = target.connect();
    }

    public String namespace() {
        return connection.namespace();
    }

    /** The API server's URL, without a slash at its end. */
    public String server() {
        return connection.server();
    }

    /** Ask anew for each request, which may have to log in first. */
    public KubernetesClient client() {
        return connection.client();
    }

    public KubernetesSerialization serialization() {
        return connection.serialization();
    }

    public OpenCommands commands() {
        return commands;
    }

    /** Gets any path of the API. */
    public JsonNode read(String path) {
        return send("GET", path, Optional.empty());
    }

    /** Posts to any path of the API. */
    public JsonNode post(String path, JsonNode body) {
        return send("POST", path, Optional.of(body));
    }

    public Resource get(Kind kind, String name) {
        try {
            return new Resource(kind, read(path(kind) + "/" + kind.checked(name)));
        } catch (SandglassException e) {
            throw ClientReason.NOT_FOUND.matches(e)
                    ? ClientReason.NOT_FOUND.because(
                            "there is no %s %s in the namespace %s; see sandglass list --all-namespaces"
                                    .formatted(kind.noun(), name, namespace()),
                            e)
                    : e;
        }
    }

    /** The same object again, and never a later one of its name. */
    public Resource refresh(Resource known) {
        Resource found = get(known.kind(), known.name());
        if (!found.uid().equals(known.uid())) {
            throw deleted(known);
        }
        return found;
    }

    public List<Resource> list(Kind kind, boolean allNamespaces) {
        return read(allNamespaces ? "/apis/" + Kind.API_VERSION + "/" + kind.plural() : path(kind))
                .path("items")
                .valueStream()
                .map(item -> new Resource(kind, item))
                .toList();
    }

    Resource create(Kind kind, String name, JsonNode spec, Map<String, String> labels) {
        ObjectNode manifest = JsonNodeFactory.instance.objectNode();
        manifest.put("apiVersion", Kind.API_VERSION).put("kind", kind.apiName()).set("spec", spec);
        ObjectNode metadata = manifest.putObject("metadata").put("name", kind.checked(name));
        labels.forEach(metadata.putObject("labels")::put);
        return new Resource(kind, post(path(kind), manifest));
    }

    /** Merges into the spec and the annotations. The API server refuses it if another object has taken the name. */
    Resource edit(Resource known, ObjectNode fields, ObjectNode annotations) {
        return merge(known, "uid", fields, annotations);
    }

    /**
     * As {@link #edit}, but fails with the reason Conflict if anyone has written to the object since it was read. For a
     * SandboxClock only its spec counts, since its nodes write at every step.
     */
    Resource editIfUnchanged(Resource known, ObjectNode fields, ObjectNode annotations) {
        if (known.kind() != Kind.CLOCK) {
            return merge(known, "resourceVersion", fields, annotations);
        }
        ArrayNode patch = JsonNodeFactory.instance.arrayNode();
        for (String path : List.of("/metadata/uid", "/metadata/generation")) {
            patch.addObject()
                    .put("op", "test")
                    .put("path", path)
                    .set("value", known.json().at(path));
        }
        BiConsumer<String, JsonNode> add = (path, value) ->
                patch.addObject().put("op", "add").put("path", path).set("value", value);
        add.accept(
                "/spec",
                known.json()
                        .withObjectProperty("spec")
                        .deepCopy()
                        .<ObjectNode>setAll(fields)
                        .removeNulls());
        if (known.json().at("/metadata/annotations").isMissingNode()) {
            add.accept("/metadata/annotations", annotations);
        }
        annotations.forEachEntry((key, value) -> add.accept("/metadata/annotations/" + key.replace("/", "~1"), value));
        try {
            return patch(known, PatchType.JSON, patch);
        } catch (SandglassException e) {
            // The API server calls a failed test invalid.
            throw ClientReason.INVALID.matches(e) && refresh(known).generation() != known.generation()
                    ? ClientReason.CONFLICT.because(known + " has been edited meanwhile", e)
                    : e;
        }
    }

    private Resource merge(Resource known, String precondition, ObjectNode fields, ObjectNode annotations) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata")
                .put(precondition, known.text("/metadata/" + precondition))
                .set("annotations", annotations);
        patch.set("spec", fields);
        return patch(known, PatchType.JSON_MERGE, patch);
    }

    private Resource patch(Resource known, PatchType type, JsonNode patch) {
        // With the object at hand, Fabric8 does not get it first.
        GenericKubernetesResource item = new GenericKubernetesResource();
        item.setMetadata(new ObjectMetaBuilder().withName(known.name()).build());
        return resource(
                known.kind(),
                translating(() -> client().genericKubernetesResources(definition(known.kind()))
                        .resource(item)
                        .patch(PatchContext.of(type), patch.toString())));
    }

    /** Does nothing if the object has gone, even if another has its name. */
    public void delete(Resource known) {
        ObjectNode options = JsonNodeFactory.instance.objectNode().put("propagationPolicy", "Background");
        options.putObject("preconditions").put("uid", known.uid());
        try {
            send("DELETE", path(known.kind()) + "/" + known.name(), Optional.of(options));
        } catch (SandglassException e) {
            if (!ClientReason.NOT_FOUND.matches(e) && !ClientReason.CONFLICT.matches(e)) {
                throw e;
            }
        }
    }

    /** See {@link Answers#watch}. */
    CompletableFuture<?> watchAnswers(Resource written, Consumer<Optional<Resource>> listener) {
        return answers.watch(client(), server() + path(written.kind()), written, listener);
    }

    /** Tells the object's present state and each later one, or empty once it has gone, until the result is cancelled. */
    CompletableFuture<?> watch(Resource known, Consumer<Optional<Resource>> listener) {
        return client().genericKubernetesResources(definition(known.kind()))
                .withName(known.name())
                .informOnCondition(items -> {
                    listener.accept(items.stream()
                            .map(item -> resource(known.kind(), item))
                            .filter(found -> found.uid().equals(known.uid()))
                            .findFirst());
                    return false;
                });
    }

    static SandglassException deleted(Resource known) {
        return ClientReason.NOT_FOUND.because(known + " has been deleted");
    }

    @Override
    public void close() {
        commands.close();
        connection.close();
    }

    private JsonNode send(String method, String path, Optional<JsonNode> body) {
        return translating(() -> serialization()
                .unmarshal(
                        client().raw(path, method, body.map(JsonNode::toString).orElse(null)), JsonNode.class));
    }

    private <T> T translating(Supplier<T> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            throw Failures.of(e, server());
        }
    }

    private Resource resource(Kind kind, GenericKubernetesResource item) {
        return new Resource(kind, serialization().convertValue(item, JsonNode.class));
    }

    private String path(Kind kind) {
        return "/apis/" + Kind.API_VERSION + "/namespaces/" + namespace() + "/" + kind.plural();
    }

    private static ResourceDefinitionContext definition(Kind kind) {
        return new ResourceDefinitionContext.Builder()
                .withGroup(Kind.GROUP)
                .withVersion(Kind.VERSION)
                .withKind(kind.apiName())
                .withPlural(kind.plural())
                .withNamespaced(true)
                .build();
    }
}
