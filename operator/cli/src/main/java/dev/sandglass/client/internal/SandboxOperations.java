package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.draft.PoolDraft;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What can be asked of a sandbox. Each request for a state returns once that state is reached. */
public final class SandboxOperations {
    /** After these the sandbox runs on, and the request would keep it Stalled. */
    private static final Set<String> REFUSALS = Set.of("PauseRefused", "SaveFailed");

    private final Cluster cluster;
    private final Waiter waiter;

    public SandboxOperations(Waiter waiter) {
        this.cluster = waiter.cluster();
        this.waiter = waiter;
    }

    /** Creates the resource, and does not wait. */
    public Resource submit(SandboxDraft draft, Map<String, String> labels) {
        requireSources(draft);
        return cluster.create(Kind.SANDBOX, draft.pickName(), draft.spec(), labels);
    }

    /** For one that is deleted if the wait for it fails. That wait finds a missing pool, which spares each lease a read. */
    Resource submitTemporary(SandboxDraft draft, Map<String, String> labels) {
        draft.source(Kind.POOL).ifPresent(Kind.POOL::checked);
        requireSources(draft, EnumSet.complementOf(EnumSet.of(Kind.POOL)));
        return cluster.create(Kind.SANDBOX, draft.pickName(), draft.spec(), labels);
    }

    /** Creates a pool's resource, and does not wait. */
    public Resource submitPool(PoolDraft draft, @Nullable Duration ttl, Map<String, String> labels) {
        requireSources(draft.members());
        ObjectNode spec = draft.spec().deepCopy();
        if (ttl != null) {
            spec.put("ttl", Durations.format(ttl));
        }
        return cluster.create(Kind.POOL, draft.pickName(), spec, labels);
    }

    /** Creates a snapshot's resource, and does not wait. */
    public Resource submitSnapshot(
            Resource sandbox,
            @Nullable String name,
            SnapshotType type,
            @Nullable PauseMode pause,
            @Nullable Duration ttl,
            Map<String, String> labels) {
        require(sandbox, "capture", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        ObjectNode spec = JsonNodeFactory.instance
                .objectNode()
                .put("sandbox", sandbox.name())
                .put("type", type.text());
        if (pause != null) {
            spec.putObject("clock").put("pause", pause.text());
        }
        if (ttl != null) {
            spec.put("ttl", Durations.format(ttl));
        }
        return cluster.create(
                Kind.SNAPSHOT, name == null ? SandboxDraft.uniqueName(sandbox.name()) : name, spec, labels);
    }

    /** A sandbox whose command has already completed counts as ready. */
    public Resource awaitReady(Resource submitted) {
        return await(submitted, any -> false);
    }

    Resource awaitCommands(Resource submitted) {
        return await(submitted, Resource::takesCommands);
    }

    private Resource await(Resource submitted, Predicate<Resource> isEnough) {
        Resource answered = waiter.untilReadyOr(submitted, isEnough.or(SandboxOperations::lacksPool));
        if (!lacksPool(answered)) {
            return answered;
        }
        requireExistence(Kind.POOL, answered.text("/spec/from/pool"));
        return waiter.untilReadyOr(answered, isEnough);
    }

    private static boolean lacksPool(Resource sandbox) {
        return sandbox.reason().equals("WaitingForPool");
    }

    /** Waits for a sandbox that is on its way to taking commands, and refuses any other that takes none. */
    public Resource awaitRunning(Resource sandbox) {
        if (sandbox.takesCommands()) {
            return sandbox;
        }
        boolean wantsToRun = sandbox.json().at("/spec/state").asText("Running").equals("Running");
        boolean isComing = sandbox.phase() == Phase.PENDING
                || (wantsToRun && List.of(Phase.PAUSED, Phase.STOPPED).contains(sandbox.phase()));
        // A command that began now would hang as soon as the pause took hold.
        boolean isLeaving = !wantsToRun && sandbox.phase() == Phase.RUNNING && !sandbox.holds("Stalled");
        Resource settled = isComing || isLeaving ? waiter.untilReady(sandbox) : sandbox;
        require(settled, "run a command in", Phase.RUNNING);
        return settled;
    }

    public Resource pause(Resource sandbox) {
        require(sandbox, "pause", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        return reach(sandbox, "pause", Phase.PAUSED, "Paused", null);
    }

    public Resource resume(Resource sandbox) {
        require(sandbox, "resume", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        return reach(sandbox, "resume", Phase.RUNNING, "Running", null);
    }

    public Resource start(Resource sandbox) {
        require(sandbox, "start", Phase.PENDING, Phase.RUNNING, Phase.STOPPED);
        return reach(sandbox, "start", Phase.RUNNING, "Running", null);
    }

    /** Stops it. A choice of what to save is for this stop alone, so that no later one discards files unasked. */
    public Resource stop(Resource sandbox, @Nullable SaveOnStop save) {
        // A stop is the way to retry a start that has failed before it could restore its save.
        if (sandbox.phase() == Phase.STOPPED || (sandbox.phase() == Phase.FAILED && sandbox.resumesSave())) {
            return reach(sandbox, "stop", Phase.STOPPED, "Stopped", null);
        }
        require(sandbox, "stop", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        Resource stopped = reach(sandbox, "stop", Phase.STOPPED, "Stopped", save);
        if (sandbox.phase() != Phase.PENDING && asksForSave(stopped) && !stopped.resumesSave()) {
            throw new SandglassException(
                    "PodLost", sandbox + " is stopped, but its pod was lost before it was saved; a start begins anew");
        }
        return stopped;
    }

    private static boolean asksForSave(Resource sandbox) {
        String once = sandbox.text("/spec/saveOnce/type");
        return !(once.isEmpty() ? sandbox.text("/spec/saveOnStop") : once).equals("none");
    }

    /** Says what to do about a phase in which something cannot be done. */
    public static SandglassException wrongPhase(Resource sandbox, String action) {
        if (sandbox.kind() == Kind.CLOCK) {
            return new SandglassException(
                    "Pending",
                    "cannot " + action + " " + sandbox + ", which has no date yet; see sandglass info clock/"
                            + sandbox.name());
        }
        String state = switch (sandbox.phase()) {
            case PENDING -> "has not started yet; wait for it";
            case RUNNING -> "is running, since someone else has asked for that";
            case PAUSED -> "is paused; resume it";
            case STOPPED -> "is stopped; start it";
            case COMPLETED -> "has completed, since its main command has exited; create one whose command stays up";
            case EXPIRED -> "has expired, since its ttl has run out; create another";
            case FAILED -> "has failed (" + sandbox.reason() + "): " + sandbox.message();
        };
        String phase = sandbox.text("/status/phase");
        return new SandglassException(
                phase.isEmpty() ? "Pending" : phase, "cannot " + action + " " + sandbox + ", which " + state);
    }

    private Resource reach(Resource sandbox, String action, Phase phase, String state, @Nullable SaveOnStop save) {
        // If the spec still holds this request from an earlier refusal, asking again would change nothing, and the
        // controller would make no new attempt.
        boolean wasRefused = REFUSALS.contains(sandbox.reason())
                && sandbox.text("/spec/state").equals(state);
        Resource before = wasRefused ? revert(sandbox, sandbox) : sandbox;
        Resource asked = new StateChange(state, save).apply(cluster, before);
        Resource reached;
        try {
            reached = waiter.untilReady(asked);
        } catch (SandglassException e) {
            if (!REFUSALS.contains(e.reason())) {
                throw e;
            }
            revert(asked, before);
            throw new SandglassException(e.reason(), e.getMessage() + ". The request has been taken back", e);
        }
        require(reached, action, phase);
        return reached;
    }

    /** Asks for the state that the sandbox really had. Its earlier spec may hold a request that was never met. */
    private Resource revert(Resource asked, Resource before) {
        boolean wasPaused =
                before.phase() == Phase.PAUSED && before.text("/spec/state").equals("Paused");
        return new StateChange(wasPaused ? "Paused" : "Running", null).apply(cluster, asked);
    }

    private void requireSources(SandboxDraft draft) {
        requireSources(draft, EnumSet.allOf(Kind.class));
    }

    private void requireSources(SandboxDraft draft, Set<Kind> kinds) {
        for (Kind kind : kinds) {
            draft.source(kind).ifPresent(name -> requireExistence(kind, name));
        }
    }

    /** The controller would wait for a missing source to appear, where a person has mistyped its name. */
    private void requireExistence(Kind kind, String name) {
        try {
            cluster.get(kind, name);
        } catch (SandglassException e) {
            // To use a source needs no right to read it.
            if (!ClientReason.FORBIDDEN.matches(e)) {
                throw e;
            }
        }
    }

    static void require(Resource sandbox, String action, Phase... allowed) {
        if (!List.of(allowed).contains(sandbox.phase())) {
            throw wrongPhase(sandbox, action);
        }
    }
}
