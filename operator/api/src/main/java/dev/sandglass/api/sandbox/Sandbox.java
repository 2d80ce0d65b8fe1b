package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.ShallowTreeDeserializer;
import dev.sandglass.api.spec.Specs;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;

/** The Sandbox resource. Any stored object binds to it; {@link #readSpec} says what is wrong with one. */
@Group("sandglass.dev")
@Version("v1alpha1")
@ShortNames("sbx")
@Categories("sandglass")
@JsonClassDescription("A gVisor pod with its own wall clock.")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "metadata.name goes into a label of the pod; shorten it to 63 characters")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Clock", jsonPath = ".status.clockSummary")
@AdditionalPrinterColumn(name = "Pod", jsonPath = ".status.podName")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason", priority = 1)
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeName", priority = 1)
@SchemaSwap(originalType = Sandbox.class, fieldName = "spec", targetType = SandboxSpec.class)
public final class Sandbox extends CustomResource<JsonNode, SandboxStatus> implements Namespaced {

    @Override
    @JsonPropertyDescription("What to run, and on which clock.")
    @JsonDeserialize(using = ShallowTreeDeserializer.class)
    @Required
    public JsonNode getSpec() {
        return super.getSpec();
    }

    // Flux and Helm take a resource without a status for healthy.
    @Override
    @JsonPropertyDescription("What the controller has seen.")
    @Default("{\"observedGeneration\": -1}")
    public SandboxStatus getStatus() {
        return super.getStatus();
    }

    /**
     * Binds the spec.
     *
     * @throws InvalidSpecException if it has a field that is unknown or unreadable
     */
    public SandboxSpec readSpec() {
        return Specs.read(getSpec(), SandboxSpec.class);
    }

    /** The status, also of an object that has not been stored yet. */
    public SandboxStatus readStatus() {
        return Objects.requireNonNullElse(getStatus(), SandboxStatus.UNSEEN);
    }
}
