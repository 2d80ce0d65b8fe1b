package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.sandglass.api.spec.ShallowTreeDeserializer;
import dev.sandglass.api.spec.Specs;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;
import java.util.Optional;

/** The SandboxSnapshot resource. Any stored object binds to it; {@link #readSpec} says what is wrong with one. */
@Group("sandglass.dev")
@Version("v1alpha1")
@ShortNames("sbxsnap")
@Categories("sandglass")
@JsonClassDescription("A Sandbox's files, or its files and processes, saved once and restored on any clock.")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Sandbox", jsonPath = ".spec.sandbox")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".status.order.type")
@AdditionalPrinterColumn(name = "Bytes", jsonPath = ".status.sizeBytes", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason", priority = 1)
@AdditionalPrinterColumn(name = "Guest time", jsonPath = ".status.guestTime", priority = 1)
@AdditionalPrinterColumn(name = "Storage", jsonPath = ".status.storage", priority = 1)
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeName", priority = 1)
@SchemaSwap(originalType = SandboxSnapshot.class, fieldName = "spec", targetType = SnapshotSpec.class)
public final class SandboxSnapshot extends CustomResource<JsonNode, SnapshotStatus> implements Namespaced {

    @Override
    @JsonPropertyDescription("What to capture. It cannot be changed.")
    @JsonDeserialize(using = ShallowTreeDeserializer.class)
    @Required
    public JsonNode getSpec() {
        return super.getSpec();
    }

    @Override
    @JsonPropertyDescription("What has been captured.")
    @Default("{\"observedGeneration\": -1}")
    public SnapshotStatus getStatus() {
        return super.getStatus();
    }

    /**
     * Binds the spec.
     *
     * @throws InvalidSpecException if it has a field that is unknown or unreadable
     */
    public SnapshotSpec readSpec() {
        return Specs.read(getSpec(), SnapshotSpec.class);
    }

    /** The status, also of an object that has not been stored yet. */
    public SnapshotStatus readStatus() {
        return Objects.requireNonNullElse(getStatus(), SnapshotStatus.UNSEEN);
    }

    /** What the controller has asked of the node; empty if it is absent or incomplete. */
    public Optional<CaptureOrder> order() {
        return Optional.ofNullable(readStatus().order()).filter(CaptureOrder::isComplete);
    }

    /** What the node has answered; empty if it is absent or incomplete. */
    public Optional<CaptureReport> report() {
        return Optional.ofNullable(readStatus().report()).filter(CaptureReport::isComplete);
    }
}
