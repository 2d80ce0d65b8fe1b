package dev.sandglass.api.pool;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.spec.Cause;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.api.spec.ResourceStatus;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.model.annotation.LabelSelector;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the controller has seen of a pool. Who holds which member is not here, but on the members' pods. */
@JsonClassDescription("What the controller has seen.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public record PoolStatus(
        @JsonPropertyDescription("Members that are ready to be leased.") @StatusReplicas
        long warm,

        @JsonPropertyDescription("Unleased members that are not ready yet.")
        long starting,

        @JsonPropertyDescription("Members that an unfinished lease holds.")
        long leased,

        @JsonPropertyDescription("Leases that have no member yet.")
        long waiting,

        @JsonPropertyDescription("The label selector of the unleased members' pods.") @LabelSelector @Nullable
        String selector,

        @JsonPropertyDescription("A digest of what the members are made from: the pod's fields, the clock and idle.")
        @Nullable
        String revision,

        @JsonPropertyDescription("The offsetSeconds or start, and the pause mode, that a member of this revision has"
                + " last reported. Absent without clock options, and until one has reported.")
        @Nullable
        AppliedClock clock,

        @JsonPropertyDescription("The applied clock in short, for kubectl get: an offset, a start date, or node.")
        @Nullable
        String clockSummary,

        @JsonPropertyDescription("The latest wait before failed members were, or will be, replaced.") @Nullable
        Backoff backoff,

        @JsonPropertyDescription("Whether the reserve has filled since the last edit, and the pool is still of use.")
        @Nullable
        Boolean filled,

        @JsonPropertyDescription("What keeps members from starting. Absent if nothing does.") @Nullable
        Trouble trouble,

        @JsonPropertyDescription("The latest renewal of the ttl.") @Nullable
        Renewal renewal,

        @JsonPropertyDescription("When the ttl runs out, in real time.") @Nullable
        String expiresAt,

        @JsonPropertyDescription("The generation that this status describes; -1 until the controller has seen one.")
        @Default("-1")
        long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling, Stalled and Degraded.")
        List<Condition> conditions)
        implements ResourceStatus {

    /** The status of a pool that the controller has not seen. */
    public static final PoolStatus UNSEEN =
            new PoolStatus(0, 0, 0, 0, null, null, null, null, null, null, null, null, null, -1, List.of());

    /** The wait before failed members are replaced. It is in the status so that a restart of the controller does not cut it short. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Backoff(
            @JsonPropertyDescription("How many times in a row members have failed.")
            long failures,

            @JsonPropertyDescription("When the wait ends, in real time.")
            String until,

            @JsonPropertyDescription("Whether those members have been removed.")
            boolean over) {}

    /** What keeps members from starting. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Trouble(
            @JsonPropertyDescription("Since when the pool has been in trouble of any kind, in real time.")
            String since,

            @JsonPropertyDescription("The latest cause.") Cause cause,

            @JsonPropertyDescription("Whether it is a failure, which stands until a replacement has started.")
            boolean failure) {}

    public PoolStatus {
        conditions = conditions == null ? List.of() : List.copyOf(conditions);
    }

    /** A status as the first release wrote it, without {@code filled} and {@code trouble}. */
    public PoolStatus(
            long warm,
            long starting,
            long leased,
            long waiting,
            @Nullable String selector,
            @Nullable String revision,
            @Nullable AppliedClock clock,
            @Nullable String clockSummary,
            @Nullable Backoff backoff,
            long observedGeneration,
            List<Condition> conditions) {
        this(
                warm,
                starting,
                leased,
                waiting,
                selector,
                revision,
                clock,
                clockSummary,
                backoff,
                null,
                null,
                null,
                null,
                observedGeneration,
                conditions);
    }

    public PoolStatus with(@Nullable Boolean filled, @Nullable Trouble trouble) {
        return new PoolStatus(
                warm,
                starting,
                leased,
                waiting,
                selector,
                revision,
                clock,
                clockSummary,
                backoff,
                filled,
                trouble,
                renewal,
                expiresAt,
                observedGeneration,
                conditions);
    }
}
