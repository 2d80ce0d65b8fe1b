package dev.sandglass.client.internal.draft;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.spec.Network;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.guest.GuestText;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Sandbox that is yet to be created. Each method gives a new draft. */
public final class SandboxDraft {
    public static final String DEFAULT_IMAGE = "busybox:stable";

    static final String VOLUMES = "volumeClaimTemplates";

    private final @Nullable String name;
    private final ObjectNode spec;

    private SandboxDraft(@Nullable String name, ObjectNode spec) {
        this.name = name;
        this.spec = spec;
    }

    public static SandboxDraft ofImage(String image) {
        return new SandboxDraft(null, JsonNodeFactory.instance.objectNode().put("image", image));
    }

    /** A restore of a snapshot, a lease from a pool, or a fork of a sandbox. */
    public static SandboxDraft from(Kind source, String name) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        spec.putObject("from").put(source.noun(), source.checked(name));
        return new SandboxDraft(null, spec);
    }

    /** Replaces the source. */
    public SandboxDraft restoring(String snapshot) {
        return edited(copy -> copy.putObject("from").put(Kind.SNAPSHOT.noun(), snapshot));
    }

    public SandboxDraft named(String newName) {
        return new SandboxDraft(Kind.SANDBOX.checked(newName), spec);
    }

    /**
     * Replaces the clock with one that has no advance.
     *
     * @throws InvalidValueException if the parser refuses it, or it does not go with a lease
     */
    public SandboxDraft withClock(ClockParser parser, ClockSpec written) {
        ClockRequest request = parser.parse(written, Instant.now());
        boolean isLease = source(Kind.POOL).isPresent();
        if (isLease && (written.timeZone() != null || written.onRestore() != null)) {
            throw new InvalidValueException("the clock " + SandboxSpec.LEASE_CLOCK);
        }
        ObjectNode clock = spec.objectNode();
        ClockOptions options = request.options();
        if (request.wall() instanceof WallClock.Shared shared) {
            clock.put("follow", shared.clock());
        } else if (options != null) {
            write(options.wall(), clock);
            // What a lease leaves out stays as its pool has it.
            if (!isLease || written.pause() != null) {
                clock.put("pause", options.pause().text());
            }
        }
        if (written.rate() != null) {
            clock.put("rate", request.effectiveSteering().rate().toNumber());
        }
        if (request.continues()) {
            clock.put("onRestore", "Continue");
        }
        if (request.timeZone() != null) {
            clock.put("timeZone", request.timeZone().getId());
        }
        return clock.isEmpty() ? this : edited(copy -> copy.set("clock", clock));
    }

    public static void write(WallClock beginning, ObjectNode clock) {
        if (beginning instanceof WallClock.Offset offset) {
            clock.put("offset", Durations.format(offset.fromNode()));
        } else if (beginning instanceof WallClock.Start start) {
            clock.put("start", start.at().toString());
        }
    }

    public SandboxDraft withCommand(List<String> command) {
        return edited(copy -> {
            ArrayNode words = copy.putArray("command");
            command.forEach(word -> words.add(literal(GuestText.checked("the command", word))));
        });
    }

    /** A later value of a variable replaces an earlier one. */
    public SandboxDraft withEnv(String variable, String value) {
        return edited(copy -> copy.withArrayProperty("env")
                .removeIf(entry -> entry.path("name").asText().equals(variable))
                .addObject()
                .put("name", variable)
                .put("value", literal(GuestText.checked("the variable " + variable, value))));
    }

    public SandboxDraft withNetwork(Network network) {
        return edited(copy -> copy.set("network", toJson(network)));
    }

    public SandboxDraft withRequest(String resource, String quantity) {
        return withResource("requests", resource, quantity);
    }

    public SandboxDraft withLimit(String resource, String quantity) {
        return withResource("limits", resource, quantity);
    }

    private SandboxDraft withResource(String group, String resource, String quantity) {
        return edited(copy -> copy.withObjectProperty("resources")
                .withObjectProperty(group)
                .put(resource, checkedQuantity("resources." + group + "." + resource, quantity)));
    }

    public SandboxDraft withPort(Port port) {
        for (int number : List.of(port.port(), Objects.requireNonNullElse(port.targetPort(), port.port()))) {
            if (number < 1 || number > Port.HIGHEST) {
                throw new InvalidValueException("the port " + number + " is out of range; give 1 to " + Port.HIGHEST);
            }
        }
        return edited(copy -> copy.withArrayProperty("ports").add(toJson(port)));
    }

    /** Without a path, the API mounts it at /NAME. */
    public SandboxDraft withVolume(String volume, String size, @Nullable String mountPath) {
        return edited(copy -> {
            ObjectNode template = copy.withArrayProperty(VOLUMES).addObject();
            template.putObject("metadata").put("name", volume);
            if (mountPath != null) {
                template.put("mountPath", mountPath);
            }
            template.withArray("/spec/accessModes").add("ReadWriteOnce");
            template.withObject("/spec/resources/requests")
                    .put("storage", checkedQuantity("the size of the volume " + volume, size));
        });
    }

    private static JsonNode toJson(Object value) {
        return new ObjectMapper().valueToTree(value);
    }

    private static String checkedQuantity(String field, String text) {
        try {
            if (new Quantity(text).getNumericalAmount().signum() >= 0) {
                return text;
            }
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new InvalidValueException(field, text, "is no quantity", "write one such as 2, 500m, 256Mi or 1Gi");
        }
        throw new InvalidValueException(field, text, "is negative", "leave out the minus sign");
    }

    /** Sets ttl, startTimeout or deleteAfterFinished. */
    public SandboxDraft withLifetime(String field, Duration length) {
        return edited(copy -> copy.put(field, Durations.format(length)));
    }

    /** A lost pod fails the sandbox, since a program would not notice that its guest and files had been replaced. */
    public SandboxDraft failingWhenLost() {
        return edited(copy -> copy.put("onPodLost", "Fail"));
    }

    public ObjectNode spec() {
        return spec.deepCopy();
    }

    /** The name of the pool, snapshot or sandbox that it starts from, or of the clock that it follows. */
    public Optional<String> source(Kind kind) {
        return Optional.ofNullable(spec.at(kind == Kind.CLOCK ? "/clock/follow" : "/from/" + kind.noun())
                .textValue());
    }

    boolean isNamed() {
        return name != null;
    }

    /** The given name, or a new one at each call. */
    public String pickName() {
        return name == null ? uniqueName("sandbox") : name;
    }

    // Not generateName: a request that is sent again must not create a second object.
    public static String uniqueName(String prefix) {
        return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Kubernetes would replace $(NAME) by a variable's value, and $$ by $. */
    private static String literal(String text) {
        return text.replaceAll("\\$(?=[$(])", "\\$\\$");
    }

    private SandboxDraft edited(Consumer<ObjectNode> edit) {
        ObjectNode copy = spec.deepCopy();
        edit.accept(copy);
        return new SandboxDraft(name, copy);
    }
}
