package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.sandbox.SaveOnStop;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The patch that asks a sandbox for a state.
 *
 * <p>A choice of what to save at one stop has to stand in {@code spec.saveOnStop}, and the process that made it may die
 * before it can undo that. So the same patch records the sandbox's own value, and any later one puts that back.
 */
record StateChange(ObjectNode spec, ObjectNode annotations) {
    private static final String SAVE = "saveOnStop";
    private static final String CHOSEN = "client.sandglass.dev/save-once";
    /** Empty if the spec had none. */
    private static final String OWN = "client.sandglass.dev/save-otherwise";

    static StateChange to(String state, Resource sandbox, @Nullable SaveOnStop once) {
        StateChange change = endingChoice(sandbox);
        change.spec.put("state", state);
        if (once != null) {
            String chosen = once.name().toLowerCase(Locale.ROOT);
            change.spec.put(SAVE, chosen);
            change.annotations.put(CHOSEN, chosen).put(OWN, ownSave(sandbox));
        }
        return change;
    }

    /** Puts the sandbox's own saveOnStop back, and leaves the state as it is. */
    static StateChange endingChoice(Resource sandbox) {
        StateChange change =
                new StateChange(JsonNodeFactory.instance.objectNode(), JsonNodeFactory.instance.objectNode());
        if (annotation(sandbox, CHOSEN).isTextual()) {
            String own = ownSave(sandbox);
            change.spec.put(SAVE, own.isEmpty() ? null : own);
            change.annotations.putNull(CHOSEN).putNull(OWN);
        }
        return change;
    }

    Resource apply(Cluster cluster, Resource sandbox) {
        return spec.isEmpty() ? sandbox : cluster.edit(sandbox, spec, annotations);
    }

    /** A value that someone has written since the choice is the sandbox's own. */
    private static String ownSave(Resource sandbox) {
        String present = sandbox.text("/spec/" + SAVE);
        return present.equals(annotation(sandbox, CHOSEN).textValue())
                ? annotation(sandbox, OWN).asText()
                : present;
    }

    private static JsonNode annotation(Resource sandbox, String key) {
        return sandbox.json().at("/metadata/annotations").path(key);
    }
}
