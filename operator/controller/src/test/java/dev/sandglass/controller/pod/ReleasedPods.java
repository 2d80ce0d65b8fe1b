package dev.sandglass.controller.pod;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;

/** Spells out the keys that the release wrote, so that renaming a constant's value fails a test. */
public final class ReleasedPods {
    private ReleasedPods() {}

    public static Pod with(String revision, String templateRevision) {
        return new PodBuilder()
                .withNewMetadata()
                .withCreationTimestamp("2026-01-01T00:00:00Z")
                .addToAnnotations("controller.sandglass.dev/revision", revision)
                .addToAnnotations("controller.sandglass.dev/template-revision", templateRevision)
                .endMetadata()
                .withNewSpec()
                .endSpec()
                .withNewStatus()
                .withPhase("Pending")
                .endStatus()
                .build();
    }
}
