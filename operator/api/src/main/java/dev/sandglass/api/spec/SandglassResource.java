package dev.sandglass.api.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Objects;

/**
 * A resource whose spec stays plain JSON until {@link #readSpec}, because one object that an informer cannot read stops
 * it for all. A subclass gives the CRD its spec's schema with {@code @SchemaSwap}.
 */
public abstract class SandglassResource<S, T extends ResourceStatus> extends CustomResource<JsonNode, T>
        implements Namespaced {
    private final Class<S> specType;
    private final T unseen;

    protected SandglassResource(Class<S> specType, T unseen) {
        this.specType = specType;
        this.unseen = unseen;
    }

    @Override
    @Required
    public JsonNode getSpec() {
        return super.getSpec();
    }

    // Flux and Helm take a resource without a status for healthy.
    @Override
    @Default("{\"observedGeneration\": -1}")
    public T getStatus() {
        return super.getStatus();
    }

    /**
     * Binds the spec.
     *
     * @throws InvalidSpecException if it has a field that is unknown or unreadable
     */
    public S readSpec() {
        return Specs.read(getSpec(), specType);
    }

    /** The status, also of an object that has not been stored yet. */
    public T readStatus() {
        return Objects.requireNonNullElse(getStatus(), unseen);
    }

    /** Whether the status describes the latest spec. */
    public boolean statusIsCurrent() {
        return readStatus().observedGeneration() == generation();
    }

    public String name() {
        return getMetadata().getName();
    }

    public String uid() {
        return getMetadata().getUid();
    }

    public long generation() {
        return getMetadata().getGeneration();
    }
}
