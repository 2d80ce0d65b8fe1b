package dev.sandglass.controller.sandbox;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import java.net.HttpURLConnection;
import java.util.Objects;

/** All writes for a Sandbox. Each goes into its informer's cache at once, so the next reconcile sees it. */
final class SandboxActions {
    private final Context<Sandbox> context;
    private final KubernetesClient client;
    private final SandboxObserver observer;
    private final EventRecorder events;

    SandboxActions(Context<Sandbox> context, SandboxObserver observer, EventRecorder events) {
        this.context = context;
        this.client = context.getClient();
        this.observer = observer;
        this.events = events;
    }

    /** Returns what there is to observe afterwards: the pod, another that holds its name, or the refusal. */
    Observed createPod(Sandbox sandbox, Pod pod) {
        try {
            // The CRD does not describe a whole pod, so this is where a misspelt field of a template is found.
            Pod created =
                    client.resource(pod).fieldValidation(Validation.STRICT).create();
            observer.remember(created);
            return Observed.of(new PodView(created));
        } catch (KubernetesClientException e) {
            PodView holder = e.getCode() == HttpURLConnection.HTTP_CONFLICT ? observer.fetchPod(sandbox) : null;
            if (holder != null) {
                return Observed.of(holder);
            }
            String message =
                    e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage();
            return Observed.refused(PodDiagnosis.ofRefusal(e.getCode(), Objects.toString(message)));
        }
    }

    /** Deletes that very pod, and never a later one of its name. */
    void deletePod(PodView pod) {
        String path = "/api/v1/namespaces/" + pod.pod().getMetadata().getNamespace() + "/pods/" + pod.name();
        // Fabric8's own delete has no precondition on the UID.
        client.raw(
                path,
                "DELETE",
                new DeleteOptionsBuilder().withNewPreconditions(null, pod.uid()).build());
    }

    /** Writes the status if it differs, under the lock of the resource's version, and records a new reason. */
    void writeStatus(Sandbox sandbox, Decision decision) {
        SandboxStatus previous = sandbox.readStatus();
        if (decision.status().equals(previous)) {
            return;
        }
        Sandbox updated = new Sandbox();
        updated.setMetadata(sandbox.getMetadata());
        updated.setSpec(sandbox.getSpec());
        updated.setStatus(decision.status());
        context.resourceOperations().updatePrimaryStatus(updated);
        if (isNews(decision.verdict().reason(), previous)) {
            events.record(sandbox, decision.verdict());
        }
    }

    private static boolean isNews(Reason reason, SandboxStatus previous) {
        String before =
                previous.condition(Conditions.READY).map(Condition::getReason).orElse("");
        boolean passing = reason == Reason.WAITING_FOR_CLOCK || reason == Reason.POD_NOT_READY;
        return !passing && !reason.text().equals(before);
    }
}
