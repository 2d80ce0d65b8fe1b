package dev.sandglass.controller.pod;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.pool.PoolSpec;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.Abridged;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * Replaces a spec over {@link Specs#MAX_BYTES} by its refusal, as it is read. The first release had no limit, so what it
 * has started is let through for as long as the status shows that it asks for the same pod.
 */
public final class SpecLimit {
    private SpecLimit() {}

    public static ObjectNode onSandbox(ObjectNode sandbox) {
        String started = sandbox.at("/status/templateRevision").asText();
        return apply(
                sandbox,
                spec -> !started.isEmpty() && isSmallBesidesItsProgram(spec) && started.equals(programOf(spec)));
    }

    public static ObjectNode onPool(ObjectNode pool) {
        String filled = pool.at("/status/revision").asText();
        // A frozen pool's revision has a suffix.
        return apply(pool, spec -> !filled.isEmpty() && filled.startsWith(revisionOf(spec)));
    }

    public static ObjectNode onOther(ObjectNode resource) {
        return apply(resource, spec -> false);
    }

    private static ObjectNode apply(ObjectNode resource, Predicate<ObjectNode> isExempt) {
        if (resource.get("spec") instanceof ObjectNode spec) {
            int size = Specs.sizeOf(spec);
            if (size > Specs.MAX_BYTES && !holds(isExempt, spec)) {
                Specs.refuseForSize(Abridged.keepReferences(spec), size);
            }
        }
        return resource;
    }

    // An exception would stop the watch for all.
    private static boolean holds(Predicate<ObjectNode> isExempt, ObjectNode spec) {
        try {
            return isExempt.test(spec);
        } catch (RuntimeException invalid) {
            return false;
        }
    }

    private static boolean isSmallBesidesItsProgram(ObjectNode spec) {
        ObjectNode rest = spec.objectNode().setAll(spec);
        return Specs.sizeOf(rest.remove(List.of("command", "env", "podTemplate"))) <= Specs.MAX_BYTES;
    }

    private static String programOf(JsonNode spec) {
        return Revisions.ofTemplate(Specs.read(spec, SandboxSpec.class));
    }

    private static String revisionOf(JsonNode spec) {
        return PodPlan.of(Specs.read(spec, PoolSpec.class), Instant.now()).revision();
    }
}
