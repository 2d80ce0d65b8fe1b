package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.spec.Renewal;
import dev.sandglass.api.spec.ResourceStatus;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the controller has seen of a Sandbox. It is also all that the controller remembers. */
@JsonClassDescription("What the controller has seen.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public record SandboxStatus(
        @JsonPropertyDescription("Where the Sandbox is in its life.")
        @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
        @Nullable
        Phase phase,

        @JsonPropertyDescription("The pod, for kubectl exec, logs and cp. Absent between starts.") @Nullable
        String podName,

        @JsonPropertyDescription("That pod's container, if it has only one.") @Nullable
        String container,

        @JsonPropertyDescription("The UID of the pod of the latest start.") @Nullable
        String podUid,

        @JsonPropertyDescription("The container runtime's ID of the sandbox in which that pod's containers first ran.")
        @Nullable
        String sandboxId,

        @JsonPropertyDescription("The pod's address.") @Nullable
        String podIP,

        @JsonPropertyDescription("The pod's node.") @Nullable
        String nodeName,

        @JsonPropertyDescription("While a lease waits: its rank among those created in the same second, lowest first.")
        @Nullable
        Long ticket,

        @JsonPropertyDescription("How many pods the Sandbox has had.")
        long starts,

        @JsonPropertyDescription("A digest of the clock and the pod's fields as they were at the latest start.")
        @Nullable
        String revision,

        @JsonPropertyDescription("The same of only those fields whose edit would discard a save.") @Nullable
        String templateRevision,

        @JsonPropertyDescription("Since when a start has been waiting to become ready, in real time.") @Nullable
        String startingSince,

        @JsonPropertyDescription(
                "True in the moment before Ready, once the node has applied the clock and started the pod's"
                        + " only container, if that has no probe or hook. Commands run already, but the pod may still lack its address and logs.")
        @Nullable
        Boolean takesCommands,

        @JsonPropertyDescription("When the Sandbox was first ready, in real time.") @Nullable
        String readyAt,

        @JsonPropertyDescription("The latest renewal of the ttl.") @Nullable
        Renewal renewal,

        @JsonPropertyDescription("When the ttl runs out, in real time.") @Nullable
        String expiresAt,

        @JsonPropertyDescription("When the Sandbox completed, failed or expired, in real time.") @Nullable
        String finishedAt,

        @JsonPropertyDescription("Once finished: the exit code of the first container that failed, or 0.") @Nullable
        Long exitCode,

        @JsonPropertyDescription("The SandboxSnapshot that a stop is saving to, until the stop ends or is called off.")
        @Nullable
        String saving,

        @JsonPropertyDescription("The SandboxSnapshot that the latest stop saved. The Sandbox owns it.") @Nullable
        String savedSnapshot,

        @JsonPropertyDescription("True from a stop until a start has restored savedSnapshot and become ready.")
        @Nullable
        Boolean resumesSave,

        @JsonPropertyDescription("The SandboxSnapshot that this start is reading. Its deletion waits meanwhile.")
        @Nullable
        String restoring,

        @JsonPropertyDescription("How the guest's date jumped when this start, or a lease's member, was restored.")
        @Nullable
        Restored restored,

        @JsonPropertyDescription("The clock that the node has applied and read back. Absent without clock options,"
                + " and until the node has reported.")
        @Nullable
        AppliedClock clock,

        @JsonPropertyDescription(
                "The applied clock in short, for kubectl get: an offset, a start date, or node, and then"
                        + " any advance and rate.")
        @Nullable
        String clockSummary,

        @JsonPropertyDescription(
                "How far freezes have set the guest back, for kubectl get: clock.frozenSeconds in short.")
        @Nullable
        String lag,

        @JsonPropertyDescription(
                "What waits for the next start, for kubectl get: the new clock, pod for any other field,"
                        + " or spec once the pod has gone.")
        @Nullable
        String waitingEdit,

        @JsonPropertyDescription("Internal: what else the controller remembers.") @Nullable
        LifecycleStatus lifecycle,

        @JsonPropertyDescription("The generation that this status describes; -1 until the controller has seen one.")
        @Default("-1")
        long observedGeneration,

        @JsonPropertyDescription("Ready, Reconciling, Stalled, ClockApplied, Paused and UpToDate.")
        List<Condition> conditions)
        implements ResourceStatus {

    /** The status of a Sandbox that the controller has not seen. */
    public static final SandboxStatus UNSEEN = new SandboxStatus(
            null, null, null, null, null, null, null, null, 0, null, null, null, null, null, null, null, null, null,
            null, null, null, null, null, null, null, null, null, null, -1, List.of());

    public SandboxStatus {
        conditions = conditions == null ? List.of() : List.copyOf(conditions);
    }
}
