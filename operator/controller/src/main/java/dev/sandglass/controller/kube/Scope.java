package dev.sandglass.controller.kube;

import dev.sandglass.api.spec.ServerLists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one set of reconcilers and caches serves. Each chosen namespace has its own, and so its own metrics.
 *
 * @param namespace null for all
 */
public record Scope(@Nullable String namespace) {
    public static List<Scope> of(List<String> namespaces) {
        return namespaces.isEmpty()
                ? List.of(new Scope(null))
                : namespaces.stream().distinct().map(Scope::new).toList();
    }

    /** Has a reconciler's own informer list this scope, in pages. */
    public <R extends HasMetadata> ControllerConfigurationOverrider<R> narrow(
            ControllerConfigurationOverrider<R> settings) {
        settings.withInformerListLimit(ServerLists.INFORMER_PAGE);
        return namespace == null
                ? settings
                : settings.withName(settings.build().getName() + "-" + namespace)
                        .settingNamespace(namespace);
    }

    /** Keeps the gauges of one scope apart from those of another. */
    public MeterRegistry tag(MeterRegistry meters) {
        if (namespace == null) {
            return meters;
        }
        CompositeMeterRegistry tagged = new CompositeMeterRegistry().add(meters);
        tagged.config().commonTags("watched", namespace);
        return tagged;
    }
}
