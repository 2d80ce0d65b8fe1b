package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandglassException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What can be asked of a sandbox. Each request for a state returns once that state is reached. */
public final class Sandboxes {
    /** After these the sandbox runs on, and the request would keep it Stalled. */
    private static final Set<String> REFUSALS = Set.of("PauseRefused", "SaveFailed");

    private final Cluster cluster;
    private final Waits waits;

    public Sandboxes(Waits waits) {
        this.cluster = waits.cluster();
        this.waits = waits;
    }

    /** Creates the resource, and does not wait. */
    public Resource submit(Plan plan, Map<String, String> labels) {
        for (Kind kind : List.of(Kind.SNAPSHOT, Kind.POOL)) {
            plan.source(kind).ifPresent(name -> requireExistence(kind, name));
        }
        return cluster.create(Kind.SANDBOX, plan.pickName(), plan.spec(), labels);
    }

    /** Creates a snapshot's resource, and does not wait. */
    public Resource submitSnapshot(
            Resource sandbox,
            @Nullable String name,
            SnapshotType type,
            @Nullable PauseMode pause,
            Map<String, String> labels) {
        require(sandbox, "capture", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        ObjectNode spec = fields().put("sandbox", sandbox.name()).put("type", type.text());
        if (pause != null) {
            spec.putObject("clock").put("pause", pause.text());
        }
        return cluster.create(Kind.SNAPSHOT, name == null ? Plan.uniqueName(sandbox.name()) : name, spec, labels);
    }

    /** A sandbox whose command has already completed counts as ready. */
    public Resource awaitReady(Resource submitted) {
        return waits.untilReady(submitted);
    }

    /** Waits for a sandbox that is on its way to running, and refuses any other that does not run. */
    public Resource awaitRunning(Resource sandbox) {
        boolean wantsToRun = sandbox.json().at("/spec/state").asText("Running").equals("Running");
        boolean isComing = sandbox.phase() == Phase.PENDING
                || (wantsToRun && List.of(Phase.PAUSED, Phase.STOPPED).contains(sandbox.phase()));
        // A command that began now would hang as soon as the pause took hold.
        boolean isLeaving = !wantsToRun && sandbox.phase() == Phase.RUNNING && !sandbox.holds("Stalled");
        Resource settled = isComing || isLeaving ? waits.untilReady(sandbox) : sandbox;
        require(settled, "run a command in", Phase.RUNNING);
        return settled;
    }

    public Resource pause(Resource sandbox) {
        require(sandbox, "pause", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        return reach(sandbox, "pause", Phase.PAUSED, fields().put("state", "Paused"));
    }

    public Resource resume(Resource sandbox) {
        require(sandbox, "resume", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        return reach(sandbox, "resume", Phase.RUNNING, fields().put("state", "Running"));
    }

    public Resource start(Resource sandbox) {
        require(sandbox, "start", Phase.PENDING, Phase.RUNNING, Phase.STOPPED);
        return reach(sandbox, "start", Phase.RUNNING, fields().put("state", "Running"));
    }

    /** Stops it. A choice of what to save is for this stop alone, so that no later one discards files unasked. */
    public Resource stop(Resource sandbox, @Nullable SaveOnStop save) {
        require(sandbox, "stop", Phase.PENDING, Phase.RUNNING, Phase.PAUSED, Phase.STOPPED);
        ObjectNode fields = fields().put("state", "Stopped");
        if (save == null || sandbox.phase() == Phase.STOPPED) {
            return reach(sandbox, "stop", Phase.STOPPED, fields);
        }
        ObjectNode choice = fields().put("saveOnStop", save.name().toLowerCase(Locale.ROOT));
        Resource stopped = reach(sandbox, "stop", Phase.STOPPED, fields.setAll(choice));
        return waits.untilReady(cluster.edit(stopped, valuesIn(sandbox, choice)));
    }

    /** Says what to do about a phase in which something cannot be done. */
    public static SandglassException wrongPhase(Resource sandbox, String action) {
        String state = switch (sandbox.phase()) {
            case PENDING -> "has not started yet; wait for it";
            case RUNNING -> "is running, since someone else has asked for that";
            case PAUSED -> "is paused; resume it";
            case STOPPED -> "is stopped; start it";
            case COMPLETED -> "has completed, since its main command has exited; create one whose command stays up";
            case EXPIRED -> "has expired, since its ttl has run out; create another";
            case FAILED -> "has failed: " + sandbox.message();
        };
        String phase = sandbox.text("/status/phase");
        return new SandglassException(
                phase.isEmpty() ? "Pending" : phase, "cannot " + action + " " + sandbox + ", which " + state);
    }

    private Resource reach(Resource sandbox, String action, Phase phase, ObjectNode fields) {
        Resource reached;
        try {
            reached = waits.untilReady(cluster.edit(sandbox, fields));
        } catch (SandglassException e) {
            if (!REFUSALS.contains(e.reason())) {
                throw e;
            }
            cluster.edit(sandbox, valuesIn(sandbox, fields));
            throw new SandglassException(e.reason(), e.getMessage() + ". The request has been taken back", e);
        }
        require(reached, action, phase);
        return reached;
    }

    /** The controller would wait for a missing source to appear, where a person has mistyped its name. */
    private void requireExistence(Kind kind, String name) {
        try {
            cluster.get(kind, name);
        } catch (SandglassException e) {
            // To use a source needs no right to read it.
            if (!e.reason().equals("Forbidden")) {
                throw e;
            }
        }
    }

    private static void require(Resource sandbox, String action, Phase... allowed) {
        if (!List.of(allowed).contains(sandbox.phase())) {
            throw wrongPhase(sandbox, action);
        }
    }

    /** The edit that gives these fields the values that they have in that sandbox, or removes them. */
    private static ObjectNode valuesIn(Resource sandbox, ObjectNode fields) {
        ObjectNode values = fields();
        fields.fieldNames()
                .forEachRemaining(
                        field -> values.set(field, sandbox.json().path("spec").get(field)));
        return values;
    }

    private static ObjectNode fields() {
        return JsonNodeFactory.instance.objectNode();
    }
}
