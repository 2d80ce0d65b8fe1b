package dev.sandglass.node.sandbox;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.clock.Steering;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.clock.CgroupActivity;
import dev.sandglass.node.clock.ClockSteering;
import dev.sandglass.node.clock.GuestClock;
import dev.sandglass.node.follow.NoSuchClockException;
import dev.sandglass.node.follow.SharedClocks;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Brings a running sandbox's clock to what its pod's annotations ask. */
public final class PodClocks {
    /** How long steps go on before they are reported, and before a pause or a capture gets its turn. */
    private static final Duration SLICE = Duration.ofSeconds(1);

    private static final NodeReport.Failure OF_FIRST_RELEASE = new NodeReport.Failure(
            NodeReport.Failure.RESTART_NEEDED,
            "The sandbox's memory comes from the first release, whose clock cannot be changed while it runs; undo the edit, or"
                    + " restart it from its image or its files. For a lease, replace the pool's members and take another");

    private final Host host;
    private final PodFollowers followers;

    public PodClocks(PodFollowers followers) {
        this.host = followers.host();
        this.followers = followers;
    }

    SharedClocks shared() {
        return followers.clocks();
    }

    /** The answer of a sandbox that has just been given that clock. */
    public static NodeReport.@Nullable ClockAnswer firstAnswer(
            Map<String, String> annotations, ClockRequest asked, GuestClock clock) throws IOException {
        boolean isRefused = !clock.canBeSteered() && !asked.effectiveSteering().equals(Steering.NONE);
        return answer(ClockAnnotations.idOf(annotations), isRefused ? OF_FIRST_RELEASE : null, false);
    }

    /** Null if the pod asks nothing of its running clock. Steps end early once the pod is no longer current. */
    NodeReport.@Nullable ClockAnswer converge(Pod pod, RunningSandbox sandbox, BooleanSupplier isCurrent)
            throws IOException {
        Map<String, String> annotations = pod.getMetadata().getAnnotations();
        String id = ClockAnnotations.idOf(annotations);
        SandboxRecord record = sandbox.record();
        if (record.origin() != null && "Pending".equals(pod.getStatus().getPhase()) && record.firstReport() != null) {
            // A kernel that is being restored takes no change.
            return record.firstReport().clockAnswer();
        }
        try (ClockSteering steering = sandbox.clock().steering(record.socketOn(host))) {
            ClockRequest asked = id == null ? ClockRequest.NONE : ClockAnnotations.read(annotations, Instant.now());
            boolean inPlace = ClockAnnotations.isInPlace(annotations);
            if (!sandbox.clock().canBeSteered()) {
                boolean changes = !asked.effectiveSteering().equals(Steering.NONE)
                        || (inPlace
                                && !Objects.equals(
                                        asked.options(),
                                        sandbox.clock().options().orElse(null)));
                return answer(id, changes ? OF_FIRST_RELEASE : null, false);
            }
            Optional<String> followed = sandbox.clock().followed();
            if (inPlace ? asked.follows().isPresent() : followed.isPresent()) {
                follow(sandbox, steering, asked, inPlace ? asked.follows() : followed);
                return answer(id, null, false);
            }
            shared().leave(record.id());
            if (!steering.apply(asked, inPlace)
                    || sandbox.suspension().isPaused()
                    || !(steering.hasStepped() || mayBeginSteps(pod, record, id))) {
                return answer(id, null, false);
            }
            try (CgroupActivity guest = new CgroupActivity(host, sandbox.clock().sentry())) {
                return answer(
                        id, null, !steering.step(asked.effectiveSteering(), guest, Deadline.after(SLICE), isCurrent));
            }
        } catch (InvalidValueException e) {
            String cause = Causes.shortened(Objects.toString(e.getMessage()));
            return answer(id, new NodeReport.Failure(NodeReport.Failure.INVALID_CLOCK, cause), false);
        } catch (NoSuchClockException e) {
            return answer(id, e.failure(), false);
        } finally {
            // Also one that was to leave its clock, and could not.
            followers.resume(record, sandbox.clock());
        }
    }

    private void follow(RunningSandbox sandbox, ClockSteering steering, ClockRequest asked, Optional<String> wanted)
            throws IOException {
        if (asked.steering() != null) {
            throw new InvalidValueException("The sandbox follows the SandboxClock " + wanted.orElseThrow()
                    + ", and cannot be steered alone; edit that clock");
        }
        if (!wanted.equals(sandbox.clock().followed())) {
            followers.join(sandbox, steering, wanted.orElseThrow());
        }
    }

    private static NodeReport.@Nullable ClockAnswer answer(
            @Nullable String id, NodeReport.@Nullable Failure refusal, boolean stepping) {
        return id == null ? null : new NodeReport.ClockAnswer(id, refusal, stepping);
    }

    /** The advance that a pod was made with waits until it is ready. A later one may be what makes it ready again. */
    private static boolean mayBeginSteps(Pod pod, SandboxRecord record, @Nullable String id) {
        boolean isFirst = Optional.ofNullable(record.firstReport())
                .map(NodeReport::clockAnswer)
                .filter(first -> first.id().equals(id))
                .isPresent();

        boolean waitsForFiles = record.origin() != null
                && NodeReport.fromAnnotations(pod.getMetadata().getAnnotations())
                        .map(NodeReport::restoring)
                        .isPresent();
        boolean isReady = pod.getStatus().getConditions().stream()
                .anyMatch(condition -> "Ready".equals(condition.getType()) && "True".equals(condition.getStatus()));
        return !waitsForFiles
                && (isFirst ? isReady : "Running".equals(pod.getStatus().getPhase()));
    }
}
