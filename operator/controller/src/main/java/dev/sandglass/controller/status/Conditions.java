package dev.sandglass.controller.status;

import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds the conditions of one status. A condition that keeps its status keeps its time, so equal stays equal. */
public final class Conditions {
    public static final String READY = "Ready";
    public static final String RECONCILING = "Reconciling";
    public static final String STALLED = "Stalled";
    public static final String CLOCK_APPLIED = "ClockApplied";
    public static final String PAUSED = "Paused";
    public static final String UP_TO_DATE = "UpToDate";
    public static final String DEGRADED = "Degraded";

    private final Map<String, Condition> before = new LinkedHashMap<>();
    private final Map<String, Condition> after = new LinkedHashMap<>();
    private final long generation;
    private final Instant now;

    public Conditions(List<Condition> previous, long generation, Instant now) {
        previous.forEach(condition -> before.put(condition.getType(), condition));
        this.generation = generation;
        this.now = now;
    }

    /** Begins the next conditions of a resource with those that summarize the verdict. */
    public static Conditions of(SandglassResource<?, ?> resource, Verdict verdict, Instant now) {
        return new Conditions(
                        resource.readStatus().conditions(),
                        resource.getMetadata().getGeneration(),
                        now)
                .summarize(verdict);
    }

    /** An instant as Kubernetes writes it. */
    public static String timestamp(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Sets Ready, Reconciling and Stalled, of which exactly one is true. */
    public Conditions summarize(Verdict verdict) {
        Reason.Kind kind = verdict.reason().kind();
        String reason = verdict.reason().text();
        boolean ready = kind == Reason.Kind.AS_ASKED;
        boolean stalled = kind == Reason.Kind.STALLED;
        boolean reconciling = !ready && !stalled;
        return set(READY, ready, reason, verdict.message())
                .set(RECONCILING, reconciling, reason, reconciling ? verdict.message() : "")
                .set(STALLED, stalled, reason, stalled ? verdict.message() : "");
    }

    public Conditions set(String type, boolean holds, String reason, String message) {
        String status = holds ? "True" : "False";
        Condition old = before.get(type);
        String since = old != null && status.equals(old.getStatus()) ? old.getLastTransitionTime() : timestamp(now);
        after.put(type, new Condition(since, message, generation, reason, status, type));
        return this;
    }

    public List<Condition> toList() {
        return List.copyOf(after.values());
    }
}
