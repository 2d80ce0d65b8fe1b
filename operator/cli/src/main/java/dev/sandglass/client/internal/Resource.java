package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Restored;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;

/** A resource as the API server gave it. It stays JSON, because the operator may be newer than this client. */
public record Resource(Kind kind, JsonNode json) {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final Timeline NODE_TIME = new Timeline(Instant.EPOCH, Instant.EPOCH, Rate.REAL_TIME);

    /** Empty if the field is absent. */
    public String text(String pointer) {
        return json.at(pointer).asText("");
    }

    public String name() {
        return text("/metadata/name");
    }

    public String uid() {
        return text("/metadata/uid");
    }

    public long generation() {
        return json.at("/metadata/generation").asLong();
    }

    boolean isBeingDeleted() {
        return !text("/metadata/deletionTimestamp").isEmpty();
    }

    /** Whether the status describes this spec, and not an earlier one. */
    public boolean isObserved() {
        return json.at("/status/observedGeneration").asLong(-1) >= generation();
    }

    public boolean holds(String conditionType) {
        return holds(json, conditionType);
    }

    /** Whether a condition of any Kubernetes object is true. */
    public static boolean holds(JsonNode object, String conditionType) {
        return condition(object, conditionType).path("status").asText().equals("True");
    }

    /** The reason of the condition Ready, which tells of progress and of failure too. */
    public String reason() {
        return condition("Ready").path("reason").asText();
    }

    public String message() {
        return condition("Ready").path("message").asText();
    }

    /** A sandbox's phase. */
    public Phase phase() {
        return EnumUtils.getEnumIgnoreCase(Phase.class, text("/status/phase"), Phase.PENDING);
    }

    /** Whether a sandbox runs, in the moment before the kubelet notices and it is Ready. */
    public boolean takesCommands() {
        return isObserved() && isAboutToBeReady();
    }

    /** The same, by a status that may be of an earlier spec. */
    boolean isAboutToBeReady() {
        return json.at("/status/takesCommands").asBoolean();
    }

    /** Whether a sandbox's next start restores what a stop has saved. */
    public boolean resumesSave() {
        return json.at("/status/resumesSave").asBoolean();
    }

    /** A clock option as the spec has it; empty if it is absent. */
    public String clockOption(String key) {
        return text(clockOptionsAt() + key);
    }

    String clockOptionsAt() {
        return kind == Kind.CLOCK ? "/spec/" : "/spec/clock/";
    }

    /** What the node has applied to a sandbox or to a pool's members, or where a SandboxClock is. */
    public Optional<AppliedClock> clock() {
        return Optional.of(json.at(kind == Kind.CLOCK ? "/status" : "/status/clock"))
                .filter(JsonNode::isObject)
                .map(clock -> MAPPER.convertValue(clock, AppliedClock.class));
    }

    /** The line that a SandboxClock or a sandbox's guest is on; empty while it has none. */
    public Optional<Timeline> timeline() {
        if (kind == Kind.CLOCK) {
            return clock().flatMap(AppliedClock::timeline);
        }
        boolean hasGuest = kind == Kind.SANDBOX && (phase() == Phase.RUNNING || phase() == Phase.PAUSED);
        return hasGuest ? Optional.of(clock().flatMap(AppliedClock::timeline).orElse(NODE_TIME)) : Optional.empty();
    }

    /** What a sandbox's guest reads when its node reads {@code now}; empty while it has no guest. */
    public Optional<Instant> guestTime(Instant now) {
        return timeline().map(line -> line.dateAt(now));
    }

    /** How the date of a sandbox's present guest jumped, if it was restored. */
    public Optional<Restored> restored() {
        JsonNode restored = json.at("/status/restored");
        return restored.isObject()
                ? Optional.of(new Restored(
                        restored.path("snapshot").asText(),
                        restored.path("guestTimeAtCapture").asText(),
                        restored.path("jumpSeconds").asLong()))
                : Optional.empty();
    }

    /** How far its finished freezes have set a sandbox's guest back. */
    public BigDecimal frozenSeconds() {
        return json.at("/status/clock/frozenSeconds").decimalValue();
    }

    /** A missing node if there is none of that type. */
    public JsonNode condition(String type) {
        return condition(json, type);
    }

    private static JsonNode condition(JsonNode object, String type) {
        for (JsonNode condition : object.at("/status/conditions")) {
            if (condition.path("type").asText().equals(type)) {
                return condition;
            }
        }
        return MissingNode.getInstance();
    }

    @Override
    public String toString() {
        return kind.noun() + " " + name();
    }
}
