package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** The Sandbox resource. */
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
// Scripts count the columns above, so new ones come last.
@AdditionalPrinterColumn(name = "Lag", jsonPath = ".status.lag")
@AdditionalPrinterColumn(name = "Waiting edit", jsonPath = ".status.waitingEdit")
@SchemaSwap(originalType = Sandbox.class, fieldName = "spec", targetType = SandboxSpec.class)
public final class Sandbox extends SandglassResource<SandboxSpec, SandboxStatus> {
    public Sandbox() {
        super(SandboxSpec.class, SandboxStatus.UNSEEN);
    }
}
