package dev.sandglass.api.sharedclock;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.api.spec.ResourceStatus;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Condition;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What is known of a SandboxClock. Each node writes its entry of {@code nodes}, and the controller all else. */
@JsonClassDescription("Where the clock is, and whether its followers are there too.")
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record SharedClockStatus(
        @JsonPropertyDescription("The clock's date at the real instant at. It goes on from there at the rate.")
        @Nullable
        String date,

        @JsonPropertyDescription("The real instant of the latest set or change of rate.") @Nullable
        String at,

        @JsonPropertyDescription("How many seconds pass on the clock in a real one.") @Nullable
        BigDecimal rate,

        @JsonPropertyDescription("How much of the advance has been skipped, in seconds.") @Nullable
        BigDecimal advancedSeconds,

        @JsonPropertyDescription("The offset, the start date or node, and then any advance and rate.") @Nullable
        String clockSummary,

        @JsonPropertyDescription("How many running pods follow the clock.") @Nullable
        Integer followers,

        @JsonProperty("synchronized") @JsonPropertyDescription("How many of them have the latest edit.") @Nullable
        Integer synchronizedFollowers,

        @JsonPropertyDescription("The latest renewal of the ttl.") @Nullable
        Renewal renewal,

        @JsonPropertyDescription("When the ttl runs out, in real time.") @Nullable
        String expiresAt,

        @JsonPropertyDescription("Internal: when the controller last wrote this status.") @Nullable
        String writtenAt,

        @JsonPropertyDescription("Internal: what the controller asks of the nodes.") @Nullable
        ClockOrder order,

        @JsonPropertyDescription("Internal: what each node with followers has answered.")
        Map<String, NodeProgress> nodes,

        @JsonPropertyDescription("The generation that this status describes; -1 until the controller has seen one.")
        @Default("-1")
        long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling and Stalled.")
        List<Condition> conditions)
        implements ResourceStatus {
    /** The status of a clock that the controller has not seen. */
    public static final SharedClockStatus UNSEEN = new SharedClockStatus(
            null, null, null, null, null, null, null, null, null, null, null, Map.of(), -1, List.of());

    public SharedClockStatus {
        rate = AppliedClock.asStored(rate);
        advancedSeconds = AppliedClock.asStored(advancedSeconds);
        nodes = nodes == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(nodes));
        conditions = conditions == null ? List.of() : List.copyOf(conditions);
    }
}
