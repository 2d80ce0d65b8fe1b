package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Changes a sandbox's clock, or a SandboxClock. Each method returns once the guests have the change, or a stopped sandbox's spec has. */
public final class ClockOperations {
    /** After these the clock runs on as it was, and the edit would keep the sandbox Stalled. */
    private static final Set<String> REFUSALS =
            Set.of(NodeReport.Failure.INVALID_CLOCK, NodeReport.Failure.RESTART_NEEDED);

    /** Names the latest edit. One whose answer was lost is sent again and conflicts with itself, and must count once. */
    private static final String EDIT_ANNOTATION = "client.sandglass.dev/clock-edit";

    private static final String ACTION = "change the clock of";

    /**
     * How to take an advance in steps.
     *
     * @param timeout null leaves the sandbox's stepTimeout
     */
    public record Steps(Duration length, @Nullable Duration timeout) {}

    private record Edit(Resource before, Resource after) {}

    private final Cluster cluster;
    private final Waiter waiter;

    public ClockOperations(Waiter waiter) {
        this.cluster = waiter.cluster();
        this.waiter = waiter;
    }

    /** Creates a SandboxClock, and does not wait. */
    public Resource submit(
            @Nullable String name,
            WallClock beginning,
            @Nullable Rate rate,
            @Nullable Duration ttl,
            Map<String, String> labels) {
        ObjectNode spec = object();
        SandboxDraft.write(beginning, spec);
        Optional.ofNullable(rate).ifPresent(given -> spec.put("rate", given.toNumber()));
        Optional.ofNullable(ttl).ifPresent(given -> spec.put("ttl", Durations.format(given)));
        return cluster.create(Kind.CLOCK, name == null ? SandboxDraft.uniqueName("clock") : name, spec, labels);
    }

    public Resource set(Resource sandbox, WallClock beginning) {
        return change(sandbox, current -> setting(current, beginning), ClockOperations::hasArrived);
    }

    public Resource rate(Resource sandbox, Rate rate) {
        return change(
                sandbox,
                current -> specWith(current, object().put("rate", rate.toNumber())),
                // A rate does not wait for steps.
                latest -> isNotReady(latest) || latest.reason().equals(ClockProgress.ADVANCING));
    }

    public Resource advance(Resource sandbox, Duration length, @Nullable Steps steps) {
        return advance(sandbox, current -> length, steps);
    }

    public Resource advanceTo(Resource sandbox, Instant date, @Nullable Steps steps) {
        return advance(sandbox, current -> distance(current, date), steps);
    }

    private Resource advance(Resource sandbox, Function<Resource, Duration> length, @Nullable Steps steps) {
        Resource reached = change(
                sandbox, current -> advancing(current, length.apply(current), steps), ClockOperations::hasArrived);
        if (reached.phase() == Phase.PAUSED && new ClockProgress(reached).hasStepsLeft()) {
            throw new SandglassException(
                    "Paused", reached + " was paused before its advance had ended; resume it to take the other steps");
        }
        return reached;
    }

    private static ObjectNode setting(Resource sandbox, WallClock beginning) {
        boolean isLease = !sandbox.text("/spec/from/pool").isEmpty();
        if (!isLease && sandbox.text("/spec/updatePolicy").equals("Recreate")) {
            throw ClientReason.INVALID.because("cannot set the clock of " + sandbox
                    + ", whose updatePolicy: Recreate would restart it; change that to InPlace, or edit spec.clock");
        }
        if (sandbox.resumesSave()
                && sandbox.text("/spec/clock/onRestore").strip().equalsIgnoreCase("Continue")) {
            throw new SandglassException(
                    sandbox.text("/status/phase"),
                    "cannot set the clock of " + sandbox
                            + ", whose onRestore: Continue goes on from the date of its save; start it first");
        }
        ObjectNode clock = object().put("reset", UUID.randomUUID().toString().substring(0, 8));
        List.of("offset", "start", "advance", "step").forEach(clock::putNull);
        SandboxDraft.write(beginning, clock);
        return isLease || sandbox.kind() == Kind.CLOCK
                ? specWith(sandbox, clock)
                : specWith(sandbox, clock).put("updatePolicy", "InPlace");
    }

    private static ObjectNode advancing(Resource sandbox, Duration length, @Nullable Steps steps) {
        ClockProgress progress = new ClockProgress(sandbox);
        // Removing the step would cut someone else's advance short, so this one is taken in those steps too.
        boolean joins = sandbox.phase() != Phase.STOPPED && progress.hasStepsLeft();
        if ((steps != null || joins) && sandbox.text("/spec/state").equals("Paused")) {
            throw new SandglassException(
                    "Paused", "cannot advance " + sandbox + " in steps while it is paused; resume it");
        }
        Duration total = progress.total().plus(length);
        if (total.compareTo(Durations.LIMIT) > 0) {
            throw new SandglassException(
                    ClockProgress.INVALID_CLOCK,
                    "cannot advance " + sandbox + " by more than 146 years in all; advance it less, or set its clock");
        }
        ObjectNode clock = object().put("advance", Durations.format(total));
        if (steps != null) {
            clock.put("step", Durations.format(steps.length()));
            if (steps.timeout() != null) {
                clock.put("stepTimeout", Durations.format(steps.timeout()));
            }
        } else if (!joins) {
            clock.putNull("step");
        }
        return specWith(sandbox, clock);
    }

    /** Steps that are under way count toward the date. */
    private static Duration distance(Resource sandbox, Instant date) {
        Timeline line = sandbox.timeline()
                .orElseThrow(() -> SandboxOperations.wrongPhase(sandbox, "advance to a date the clock of"));
        Instant present = line.dateAt(Instant.now());
        if (date.isBefore(present)) {
            throw ClientReason.INVALID.because("cannot advance %s to %s, since its time is already %s; set its clock"
                    .formatted(sandbox, date, present.truncatedTo(ChronoUnit.MILLIS)));
        }
        // Of a running clock, this machine knows no more than the millisecond.
        Instant from = line.rate().equals(Rate.STANDING) ? present : present.truncatedTo(ChronoUnit.MILLIS);
        Duration distance = Duration.between(from, date).minus(new ClockProgress(sandbox).leftToStep());
        return distance.isNegative() ? Duration.ZERO : distance;
    }

    private Resource change(Resource sandbox, Function<Resource, ObjectNode> fields, Predicate<Resource> isEnough) {
        String followed = sandbox.clock().map(AppliedClock::follow).orElse(sandbox.clockOption("follow"));
        if (!followed.isEmpty()) {
            throw ClientReason.INVALID.because("cannot " + ACTION + " " + sandbox
                    + " alone, since it follows a shared one; change clock/" + followed);
        }
        Edit edit = edit(sandbox, this::settled, fields);
        Resource reached;
        try {
            reached = waiter.untilReadyOr(edit.after(), isEnough);
        } catch (SandglassException e) {
            if (!REFUSALS.contains(e.reason())) {
                throw e;
            }
            edit(cluster.refresh(sandbox), current -> current, current -> undoing(edit, current));
            throw new SandglassException(e.reason(), e.getMessage() + ". The request has been taken back", e);
        }
        // A command may well end because its time has come.
        require(reached, Phase.RUNNING, Phase.PAUSED, Phase.STOPPED, Phase.COMPLETED);
        return reached;
    }

    /** Waits until the status shows the clock that the spec asks for, apart from any steps. */
    private Resource settled(Resource sandbox) {
        Predicate<Resource> isSettled = latest -> latest.kind() == Kind.CLOCK
                ? !latest.reason().equals("Synchronizing")
                : latest.phase() != Phase.PENDING && !latest.reason().equals(NodeReport.Failure.WAITING_FOR_CLOCK);
        Resource settled =
                sandbox.isObserved() && isSettled.test(sandbox) ? sandbox : waiter.untilReadyOr(sandbox, isSettled);
        require(settled, Phase.RUNNING, Phase.PAUSED, Phase.STOPPED);
        return settled;
    }

    private static void require(Resource resource, Phase... allowed) {
        if (resource.kind() == Kind.SANDBOX) {
            SandboxOperations.require(resource, ACTION, allowed);
        }
    }

    /** Works the fields out anew for as long as someone else writes first. */
    private Edit edit(Resource sandbox, UnaryOperator<Resource> prepare, Function<Resource, ObjectNode> fields) {
        String id = UUID.randomUUID().toString();
        long start = System.nanoTime();
        Resource current = sandbox;
        while (true) {
            Resource before = prepare.apply(current);
            try {
                return new Edit(
                        before,
                        cluster.editIfUnchanged(before, fields.apply(before), object().put(EDIT_ANNOTATION, id)));
            } catch (SandglassException e) {
                if (!ClientReason.CONFLICT.matches(e)) {
                    throw e;
                }
                current = cluster.refresh(sandbox);
                if (id.equals(current.json()
                        .at("/metadata/annotations")
                        .path(EDIT_ANNOTATION)
                        .textValue())) {
                    return new Edit(before, current);
                }
                if (Duration.ofNanos(System.nanoTime() - start).compareTo(waiter.timeout()) > 0) {
                    throw e;
                }
            }
        }
    }

    /** Leaves what others have written since: their advances stay, and after their set nothing is left to undo. */
    private static ObjectNode undoing(Edit edit, Resource current) {
        if (!current.clockOption("reset").equals(edit.after().clockOption("reset"))) {
            return object();
        }
        ObjectNode clock = restoring(
                edit, current, current.clockOptionsAt(), "offset", "start", "rate", "step", "stepTimeout", "reset");
        Duration added = new ClockProgress(edit.after()).total().minus(new ClockProgress(edit.before()).total());
        if (!added.isZero()) {
            Duration total = new ClockProgress(current).total().minus(added);
            clock.put("advance", total.isNegative() || total.isZero() ? null : Durations.format(total));
        }
        return current.kind() == Kind.CLOCK
                ? clock
                : restoring(edit, current, "/spec/", "updatePolicy").set("clock", clock);
    }

    private static ObjectNode restoring(Edit edit, Resource current, String parent, String... keys) {
        ObjectNode fields = object();
        for (String key : keys) {
            JsonNode earlier = edit.before().json().at(parent + key);
            if (current.text(parent + key).equals(edit.after().text(parent + key))) {
                fields.set(key, earlier.isMissingNode() ? fields.nullNode() : earlier);
            }
        }
        return fields;
    }

    private static boolean hasArrived(Resource sandbox) {
        return isNotReady(sandbox) && !new ClockProgress(sandbox).hasStepsLeft();
    }

    /** The guest has its clock then. The new date may be the very cause of the failing probe. */
    private static boolean isNotReady(Resource sandbox) {
        return sandbox.reason().equals("PodNotReady");
    }

    private static ObjectNode specWith(Resource resource, ObjectNode clock) {
        return resource.kind() == Kind.CLOCK ? clock : object().set("clock", clock);
    }

    private static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }
}
