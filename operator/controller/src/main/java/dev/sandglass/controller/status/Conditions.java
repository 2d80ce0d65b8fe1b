package dev.sandglass.controller.status;

import dev.sandglass.api.spec.SandglassResource;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Builds the conditions of one status. A condition that keeps its status keeps its time, so equal stays equal. */
public final class Conditions {
    public static final String READY = "Ready";
    public static final String RECONCILING = "Reconciling";
    public static final String STALLED = "Stalled";
    public static final String CLOCK_APPLIED = "ClockApplied";
    public static final String PAUSED = "Paused";
    public static final String UP_TO_DATE = "UpToDate";
    public static final String DEGRADED = "Degraded";

    private final List<Condition> conditions = new ArrayList<>();
    private final SandglassResource<?, ?> resource;
    private final Instant now;

    /** Begins with Ready, Reconciling and Stalled, of which exactly one is true. */
    public Conditions(SandglassResource<?, ?> resource, Verdict verdict, Instant now) {
        this.resource = resource;
        this.now = now;
        String reason = verdict.reason().text();
        boolean ready = verdict.reason().kind() == Reason.Kind.AS_ASKED;
        boolean reconciling = !ready && !verdict.stalls();
        set(READY, ready, reason, verdict.message());
        set(RECONCILING, reconciling, reason, reconciling ? verdict.message() : "");
        set(STALLED, verdict.stalls(), reason, verdict.stalls() ? verdict.message() : "");
    }

    /** An instant as Kubernetes writes it. */
    public static String timestamp(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public void set(String type, boolean holds, String reason, String message) {
        String status = holds ? "True" : "False";
        Condition old = resource.readStatus().condition(type).orElse(null);
        String since = old != null && status.equals(old.getStatus()) ? old.getLastTransitionTime() : timestamp(now);
        conditions.add(new Condition(since, message, resource.generation(), reason, status, type));
    }

    public List<Condition> toList() {
        return List.copyOf(conditions);
    }
}
