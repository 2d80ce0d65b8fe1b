package dev.sandglass.api.pool;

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

/** The SandboxPool resource. Any stored object binds to it; {@link #readSpec} says what is wrong with one. */
@Group("sandglass.dev")
@Version("v1alpha1")
@ShortNames("sbxpool")
@Categories("sandglass")
@JsonClassDescription("A reserve of ready sandboxes with one clock, which Sandboxes lease with from.pool.")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "metadata.name goes into a label of each member; shorten it to 63 characters")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Size", jsonPath = ".spec.size", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Warm", jsonPath = ".status.warm", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Starting", jsonPath = ".status.starting", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Leased", jsonPath = ".status.leased", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Waiting", jsonPath = ".status.waiting", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Clock", jsonPath = ".status.clockSummary")
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason", priority = 1)
@AdditionalPrinterColumn(name = "Idle", jsonPath = ".spec.idle", priority = 1)
@SchemaSwap(originalType = SandboxPool.class, fieldName = "spec", targetType = PoolSpec.class)
public final class SandboxPool extends CustomResource<JsonNode, PoolStatus> implements Namespaced {

    @Override
    @JsonPropertyDescription("How many members to keep, of what, and on which clock.")
    @JsonDeserialize(using = ShallowTreeDeserializer.class)
    @Required
    public JsonNode getSpec() {
        return super.getSpec();
    }

    // Flux and Helm take a resource without a status for healthy.
    @Override
    @JsonPropertyDescription("What the controller has seen.")
    @Default("{\"observedGeneration\": -1}")
    public PoolStatus getStatus() {
        return super.getStatus();
    }

    /**
     * Binds the spec.
     *
     * @throws InvalidSpecException if it has a field that is unknown or unreadable
     */
    public PoolSpec readSpec() {
        return Specs.read(getSpec(), PoolSpec.class);
    }

    /** The status, also of an object that has not been stored yet. */
    public PoolStatus readStatus() {
        return Objects.requireNonNullElse(getStatus(), PoolStatus.UNSEEN);
    }
}
