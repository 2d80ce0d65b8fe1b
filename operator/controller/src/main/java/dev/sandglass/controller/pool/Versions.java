package dev.sandglass.controller.pool;

import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** Resource versions as numbers, which grow with each write of a kind of resource. The SDK's caches rely on that too. */
final class Versions {
    private Versions() {}

    static long of(HasMetadata resource) {
        return Long.parseLong(resource.getMetadata().getResourceVersion());
    }

    static long of(PodView pod) {
        return of(pod.pod());
    }
}
