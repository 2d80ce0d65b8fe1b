package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.sandbox.SaveOnStop;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The patch that asks a sandbox for a state.
 *
 * @param save what this one stop saves; null removes any earlier choice
 */
record StateChange(String state, @Nullable SaveOnStop save) {
    /** The first release wrote its choice to saveOnStop and to this annotation, and left both if it was interrupted. */
    private static final String OLD_CHOICE = "client.sandglass.dev/save-once";
    /** The saveOnStop from before that; empty if the spec had none. */
    private static final String OLD_ORIGINAL = "client.sandglass.dev/save-otherwise";

    Resource apply(Cluster cluster, Resource sandbox) {
        ObjectNode spec =
                JsonNodeFactory.instance.objectNode().put("state", state).putNull("saveOnce");
        if (save != null) {
            spec.putObject("saveOnce")
                    .put("type", save.name().toLowerCase(Locale.ROOT))
                    .put("id", UUID.randomUUID().toString());
        }
        JsonNode annotations = sandbox.json().at("/metadata/annotations");
        // A saveOnStop that someone has edited since then stays.
        if (sandbox.text("/spec/saveOnStop").equals(annotations.path(OLD_CHOICE).textValue())) {
            String original = annotations.path(OLD_ORIGINAL).asText();
            spec.put("saveOnStop", original.isEmpty() ? null : original);
        }
        return cluster.edit(sandbox, spec, spec.objectNode().putNull(OLD_CHOICE).putNull(OLD_ORIGINAL));
    }
}
