package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.WallClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Sandbox that is yet to be created. Each method gives a new plan. */
public final class Plan {
    public static final String DEFAULT_IMAGE = "busybox:stable";

    private final @Nullable String name;
    private final ObjectNode spec;

    private Plan(@Nullable String name, ObjectNode spec) {
        this.name = name;
        this.spec = spec;
    }

    public static Plan ofImage(String image) {
        return new Plan(null, JsonNodeFactory.instance.objectNode().put("image", image));
    }

    /** A restore of a snapshot, or a lease from a pool. */
    public static Plan from(Kind source, String name) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        spec.putObject("from").put(source.noun(), source.checked(name));
        return new Plan(null, spec);
    }

    public Plan named(String newName) {
        return new Plan(Kind.SANDBOX.checked(newName), spec);
    }

    public Plan withClock(ClockOptions options) {
        return edited(copy -> {
            ObjectNode clock =
                    copy.putObject("clock").put("pause", options.pause().text());
            if (options.wall() instanceof WallClock.Offset offset) {
                clock.put("offset", Durations.format(offset.fromNode()));
            } else if (options.wall() instanceof WallClock.Start start) {
                clock.put("start", start.at().toString());
            }
        });
    }

    public Plan withCommand(List<String> command) {
        return edited(copy -> {
            ArrayNode words = copy.putArray("command");
            command.forEach(word -> words.add(literal(word)));
        });
    }

    /** A later value of a variable replaces an earlier one. */
    public Plan withEnv(String variable, String value) {
        return edited(copy -> {
            ArrayNode env = copy.withArrayProperty("env");
            for (int i = env.size() - 1; i >= 0; i--) {
                if (env.path(i).path("name").asText().equals(variable)) {
                    env.remove(i);
                }
            }
            env.addObject().put("name", variable).put("value", literal(value));
        });
    }

    public Plan withoutNetwork() {
        return edited(copy -> copy.put("network", "None"));
    }

    /** Sets ttl, startTimeout or deleteAfterFinished. */
    public Plan withLifetime(String field, Duration length) {
        return edited(copy -> copy.put(field, Durations.format(length)));
    }

    /** For a user who would not notice that the guest and its files had been replaced. */
    Plan failingWhenLost() {
        return edited(copy -> copy.put("onPodLost", "Fail"));
    }

    public ObjectNode spec() {
        return spec.deepCopy();
    }

    /** The name of the pool or snapshot that it starts from. */
    Optional<String> source(Kind kind) {
        return Optional.ofNullable(spec.path("from").path(kind.noun()).textValue());
    }

    /** The given name, or a new one at each call. */
    String pickName() {
        return name == null ? uniqueName("sandbox") : name;
    }

    // Not generateName: a request that is sent again must not create a second object.
    static String uniqueName(String prefix) {
        return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Kubernetes would replace $(NAME) by a variable's value, and $$ by $. */
    private static String literal(String text) {
        return text.replaceAll("\\$(?=[$(])", "\\$\\$");
    }

    private Plan edited(Consumer<ObjectNode> edit) {
        ObjectNode copy = spec.deepCopy();
        edit.accept(copy);
        return new Plan(name, copy);
    }
}
