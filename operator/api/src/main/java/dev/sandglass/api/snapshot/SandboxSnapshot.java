package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Optional;

/** The SandboxSnapshot resource. */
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
public final class SandboxSnapshot extends SandglassResource<SnapshotSpec, SnapshotStatus> {
    public SandboxSnapshot() {
        super(SnapshotSpec.class, SnapshotStatus.UNSEEN);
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
