package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;

/** One Sandbox of a test, as a user of kubectl sees it. */
public record SandboxHandle(TestNamespace namespace, String name) {
    public static final String BUSYBOX = "image: 'busybox:stable'";

    /** The spec is the inside of a YAML flow mapping. */
    public static String manifest(String name, String spec) {
        return "---\n{apiVersion: sandglass.dev/v1alpha1, kind: Sandbox, metadata: {name: %s}, spec: {%s}}\n"
                .formatted(name, spec);
    }

    public static SandboxHandle create(TestNamespace namespace, String name, String spec) {
        return new SandboxHandle(namespace, name).edit(spec);
    }

    public SandboxHandle edit(String spec) {
        namespace.apply(manifest(name, spec));
        return this;
    }

    public JsonNode get() {
        return namespace.get("sbx/" + name);
    }

    /** Waits until the Ready condition of the current generation has this reason, and returns the status. */
    public JsonNode await(String reason) {
        return await(reason, 0);
    }

    /** As {@link #await(String)}, for that start or a later one. */
    public JsonNode await(String reason, int start) {
        return eventually("Sandbox " + name + " to be " + reason)
                .until(this::get, sandbox -> {
                    JsonNode status = sandbox.path("status");
                    return status.path("observedGeneration").equals(sandbox.at("/metadata/generation"))
                            && status.path("starts").asInt() >= start
                            && condition(status, "Ready", "reason").equals(reason);
                })
                .get("status");
    }

    public static String condition(JsonNode status, String type, String field) {
        return status.path("conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .map(condition -> condition.path(field).asText())
                .findFirst()
                .orElse("");
    }

    /** Null if there is none. */
    public Pod pod() {
        return namespace.client().pods().withName(name).get();
    }

    public void awaitNoPod() {
        eventually("the pod of " + name + " to go").until(() -> pod() == null);
    }

    public String year() {
        return namespace.exec(name, "date", "-u", "+%Y");
    }

    public void awaitEvent(String reason) {
        eventually("the Event " + reason)
                .untilAsserted(() -> assertThat(namespace.events(name))
                        .filteredOn(event -> event.getInvolvedObject().getKind().equals("Sandbox"))
                        .extracting(Event::getReason)
                        .contains(reason));
    }
}
