package dev.sandglass.controller.kube;

import dev.sandglass.api.node.Names;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Preconditions;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes that fail if their object is no longer the one that was decided on. */
public final class Writes {
    private static final Duration AFTER_CONFLICT = Duration.ofMillis(200);
    private static final int UNPROCESSABLE = 422;

    /** Is on a resource only while something needs it. */
    public static final String IN_USE = Names.PREFIX + "in-use";

    private Writes() {}

    /** Runs a reconcile, which returns when to come again. That something was changed or deleted meanwhile is no fault. */
    public static <P extends HasMetadata> UpdateControl<P> againAfterConflict(Supplier<Optional<Duration>> reconcile) {
        UpdateControl<P> done = UpdateControl.noUpdate();
        try {
            return reconcile.get().map(done::rescheduleAfter).orElse(done);
        } catch (KubernetesClientException e) {
            if (isOutdated(e)) {
                return done.rescheduleAfter(AFTER_CONFLICT);
            }
            throw e;
        }
    }

    /** Whether a write failed because its object was changed or deleted meanwhile. */
    public static boolean isOutdated(KubernetesClientException e) {
        return e.getCode() == HttpURLConnection.HTTP_CONFLICT || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
    }

    /** For a read that has found no such object. It {@link #isOutdated} too. */
    public static KubernetesClientException gone(String subject) {
        return new KubernetesClientException(subject + " has gone", HttpURLConnection.HTTP_NOT_FOUND, null);
    }

    /** Whether the object was refused for what it holds, so that trying again cannot help. */
    public static boolean isInvalid(KubernetesClientException e) {
        return e.getCode() == UNPROCESSABLE;
    }

    /** The API server's own words, where it has answered. */
    public static String cause(KubernetesClientException e) {
        return Objects.toString(
                e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage());
    }

    /** The CRDs do not describe a whole pod, so this is where a misspelt field of a template is found. */
    public static Pod createStrictly(KubernetesClient client, Pod pod) {
        return client.resource(pod).fieldValidation(Validation.STRICT).create();
    }

    /** Merges these fields into the metadata, in one request, under the lock of the resource's version. */
    public static <T extends HasMetadata> T patchMetadata(KubernetesClient client, T resource, Map<String, ?> fields) {
        Map<String, Object> metadata = new HashMap<>(fields);
        metadata.put("resourceVersion", resource.getMetadata().getResourceVersion());
        return patch(client, resource, Map.of("metadata", metadata));
    }

    /** Merges these fields into the resource, whatever its version. */
    public static <T extends HasMetadata> T patch(KubernetesClient client, T resource, Map<String, ?> fields) {
        return client.resource(resource)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization().asJson(fields));
    }

    /** For {@link #patchMetadata}; empty if the resource has {@link #IN_USE} as it should, or can no longer get it. */
    public static Map<String, Object> finalizerChange(HasMetadata resource, boolean inUse) {
        List<String> finalizers = new ArrayList<>(resource.getFinalizers());
        boolean changes = inUse
                ? !finalizers.contains(IN_USE) && !resource.isMarkedForDeletion() && finalizers.add(IN_USE)
                : finalizers.remove(IN_USE);
        return changes ? Map.of("finalizers", finalizers) : Map.of();
    }

    /** Replaces the status under the lock of the resource's version. The cached object stays as it is. */
    public static <S, R extends CustomResource<?, S>> R status(KubernetesClient client, R resource, S status) {
        R updated = client.getKubernetesSerialization().clone(resource);
        updated.setStatus(status);
        return client.resource(updated).updateStatus();
    }

    /** Deletes that very object, and never a later one of its name. */
    public static void delete(KubernetesClient client, HasMetadata resource) {
        delete(client, resource, null);
    }

    /** Deletes the object only as it was seen. */
    public static void deleteUnchanged(KubernetesClient client, HasMetadata resource) {
        delete(client, resource, resource.getMetadata().getResourceVersion());
    }

    /** The path of a namespace's objects of a kind. */
    public static String pathOf(Class<? extends HasMetadata> type, String namespace) {
        String version = HasMetadata.getApiVersion(type);
        String api = (version.contains("/") ? "/apis/" : "/api/") + version;
        return String.join("/", api, "namespaces", namespace, HasMetadata.getPlural(type));
    }

    // Fabric8's own delete has no precondition on the UID.
    private static void delete(KubernetesClient client, HasMetadata resource, @Nullable String version) {
        ObjectMeta metadata = resource.getMetadata();
        DeleteOptions options = new DeleteOptions();
        options.setPreconditions(new Preconditions(version, metadata.getUid()));
        client.raw(pathOf(resource.getClass(), metadata.getNamespace()) + "/" + metadata.getName(), "DELETE", options);
    }
}
