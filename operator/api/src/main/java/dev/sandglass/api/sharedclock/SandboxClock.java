package dev.sandglass.api.sharedclock;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaSwap;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** The SandboxClock resource. */
@Group("sandglass.dev")
@Version("v1alpha1")
@ShortNames("sbxclock")
@Categories("sandglass")
@JsonClassDescription("One clock for many pods, which agree on the date and move through time together.")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "metadata.name is too long; write at most 63 characters")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Clock", jsonPath = ".status.clockSummary")
@AdditionalPrinterColumn(
        name = "Followers",
        jsonPath = ".status.followers",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Synchronized",
        jsonPath = ".status.synchronized",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason", priority = 1)
@AdditionalPrinterColumn(name = "Date", jsonPath = ".status.date", priority = 1)
@AdditionalPrinterColumn(name = "At", jsonPath = ".status.at", priority = 1)
@SchemaSwap(originalType = SandboxClock.class, fieldName = "spec", targetType = SharedClockSpec.class)
public final class SandboxClock extends SandglassResource<SharedClockSpec, SharedClockStatus> {
    public SandboxClock() {
        super(SharedClockSpec.class, SharedClockStatus.UNSEEN);
    }
}
