package dev.sandglass.api.pool;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** The SandboxPool resource. */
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
public final class SandboxPool extends SandglassResource<PoolSpec, PoolStatus> {
    public SandboxPool() {
        super(PoolSpec.class, PoolStatus.UNSEEN);
    }
}
