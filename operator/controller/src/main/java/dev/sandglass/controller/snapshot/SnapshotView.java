package dev.sandglass.controller.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.CaptureOrder;
import dev.sandglass.api.snapshot.CaptureReport;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;

/** The facts about a snapshot that decisions rest on. */
public record SnapshotView(SandboxSnapshot snapshot) {
    /** The way out of a failed capture. */
    public static final String TRY_AGAIN = "delete the SandboxSnapshot and create it again";

    /** The snapshot from which a Sandbox's or a pool's spec starts; empty if there is none. */
    public static String namedBy(JsonNode spec) {
        return Specs.text(spec, "/from/snapshot");
    }

    /** The snapshot that a fork makes; empty for another Sandbox. The UID keeps clear of an earlier fork of this name. */
    public static String ofFork(Sandbox sandbox) {
        return Specs.text(sandbox.getSpec(), "/from/sandbox").isEmpty()
                ? ""
                : sandbox.name() + "-" + sandbox.uid().substring(0, 5) + "-fork";
    }

    public String name() {
        return snapshot.name();
    }

    /** The name of the Sandbox to capture; empty if the spec has none. */
    public String source() {
        return Specs.text(snapshot.getSpec(), "/sandbox");
    }

    public boolean belongsTo(HasMetadata owner) {
        return snapshot.hasOwnerReferenceFor(owner.getMetadata().getUid());
    }

    public boolean isTerminating() {
        return snapshot.isMarkedForDeletion();
    }

    /** While something reads it, or a pool names it. Its data needs no finalizer: agents sweep away what has no snapshot. */
    public boolean isHeld() {
        return snapshot.hasFinalizer(Writes.IN_USE);
    }

    public boolean isCapturing() {
        return snapshot.readStatus().phase() == SnapshotPhase.CAPTURING;
    }

    public boolean isCapturing(PodView pod) {
        return isCapturing() && snapshot.order().map(CaptureOrder::podUid).equals(Optional.of(pod.uid()));
    }

    public boolean holdsMemory() {
        return snapshot.order().map(CaptureOrder::type).equals(Optional.of(SnapshotType.MEMORY));
    }

    /** Whether the node has stored it, which the phase may not show yet. */
    public boolean isCaptured() {
        return snapshot.readStatus().phase() != SnapshotPhase.FAILED
                && snapshot.report().map(CaptureReport::captured).isPresent();
    }

    public boolean isReady() {
        return Verdict.tells(snapshot.readStatus().conditions(), Reason.CAPTURED);
    }

    /** Why the capture has not begun. */
    public Optional<Verdict> waitForSource() {
        return Verdict.in(snapshot.readStatus().conditions())
                .filter(verdict -> verdict.reason() == Reason.WAITING_FOR_SANDBOX);
    }

    /** Why it has failed, or has lost its data. */
    public Optional<Verdict> failure() {
        return Verdict.in(snapshot.readStatus().conditions()).filter(Verdict::stalls);
    }

    /** Why it cannot be restored now, as a verdict on whatever waits for it. */
    public Optional<Verdict> obstacle() {
        String subject = "The SandboxSnapshot " + name();
        if (isTerminating()) {
            return Optional.of(Reason.WAITING_FOR_SNAPSHOT.because(subject + " is being deleted; create it again"));
        }
        if (isReady()) {
            return Optional.empty();
        }
        return failure()
                .map(failure -> (failure.reason() == Reason.DATA_UNAVAILABLE
                                ? failure.reason()
                                : Reason.SNAPSHOT_FAILED)
                        .because(subject + " cannot be restored: " + failure.message()))
                .or(() -> Optional.of(Reason.WAITING_FOR_SNAPSHOT.because(
                        subject + " is not Ready yet; see kubectl describe sbxsnap " + name())));
    }
}
