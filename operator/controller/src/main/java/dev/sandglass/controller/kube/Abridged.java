package dev.sandglass.controller.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.api.spec.Trims;
import io.fabric8.kubernetes.client.CustomResource;
import org.jspecify.annotations.Nullable;

/**
 * Leaves a long spec or recorded template out of the caches. A mark takes its place, and since no spec or template has such
 * a field, whatever reads it by mistake refuses it. {@link WholeObjects} has the rest.
 */
public final class Abridged {
    /** An ordinary one stays, so that its reconciles need no request. */
    static final int MAX_CACHED_BYTES = 4 << 10;

    private static final String MARK = "sandglass.dev/abridged";

    private Abridged() {}

    /** Trims a Sandbox, a snapshot or a clock. */
    public static void trim(ObjectNode resource) {
        boolean wholeMetadata = Trims.metadata(resource);
        if (resource.get("spec") instanceof ObjectNode spec && (!wholeMetadata || isLong(spec))) {
            keepReferences(spec).put(MARK, true);
        }
        if (resource.at("/status/podTemplate") instanceof ObjectNode template && isLong(template)) {
            template.removeAll().put(MARK, true);
        }
    }

    /** Keeps of a spec what the watches index and map by. */
    public static ObjectNode keepReferences(ObjectNode spec) {
        spec.retain("from", "sandbox", "type").properties().removeIf(field -> isLong(field.getValue()));
        return spec;
    }

    static boolean is(CustomResource<JsonNode, ?> resource) {
        return isMarked(resource.getSpec())
                || (resource instanceof SandboxSnapshot snapshot
                        && isMarked(snapshot.readStatus().podTemplate()));
    }

    private static boolean isMarked(@Nullable JsonNode part) {
        return part != null && part.has(MARK);
    }

    private static boolean isLong(JsonNode part) {
        return Specs.sizeOf(part) > MAX_CACHED_BYTES;
    }
}
