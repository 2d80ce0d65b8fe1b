package dev.sandglass.api.node;

import dev.sandglass.api.clock.InvalidValueException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state that a pod asks for. Unlike a {@link RuntimeRequest}, it may change while the pod runs.
 *
 * @param id an opaque token that changes with the state, and that the node echoes in its {@link NodeReport}
 */
public record StateRequest(RunState state, @Nullable String id) {
    public static final int MAX_ID_LENGTH = 64;

    /**
     * Reads a pod's annotations. A pod that names no state runs.
     *
     * @throws InvalidValueException if the state is unknown or the id too long
     */
    public static StateRequest fromAnnotations(Map<String, String> annotations) {
        String id = annotations.get(Names.STATE_ID_ANNOTATION);
        if (id != null && id.length() > MAX_ID_LENGTH) {
            throw new InvalidValueException(
                    "annotation " + Names.STATE_ID_ANNOTATION,
                    id,
                    "is longer than " + MAX_ID_LENGTH + " characters",
                    "write a short token, such as a counter");
        }
        String text = annotations.getOrDefault(Names.STATE_ANNOTATION, RunState.RUNNING.text());
        return Arrays.stream(RunState.values())
                .filter(state -> state.text().equalsIgnoreCase(text.strip()))
                .findFirst()
                .map(state -> new StateRequest(state, id))
                .orElseThrow(() -> new InvalidValueException(
                        "annotation " + Names.STATE_ANNOTATION,
                        text,
                        "is not a state",
                        "write running, paused or frozen"));
    }

    public Map<String, String> toAnnotations() {
        return id == null
                ? Map.of(Names.STATE_ANNOTATION, state.text())
                : Map.of(Names.STATE_ANNOTATION, state.text(), Names.STATE_ID_ANNOTATION, id);
    }
}
