package dev.sandglass.controller.pod;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.controller.node.NodeView;
import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lifts a pod's errors into verdicts, so that users need not look at the pod. */
public final class PodDiagnosis {
    private static final String AGENT_MARK = "sandglass: ";
    private static final String NO_HANDLER = "no runtime for \"" + Names.RUNTIME_HANDLER + "\" is configured";

    private PodDiagnosis() {}

    /** Why the API server would not create a pod. */
    public static Verdict ofRefusal(int httpCode, String message) {
        String refused = "The pod was refused: " + message;
        if (httpCode == 400 || httpCode == 422 || message.contains("failed quota")) {
            return Reason.INVALID_POD.because(refused + "; correct the spec");
        }
        if (message.contains("violates PodSecurity")) {
            return Reason.POD_SECURITY.because(
                    refused + "; write a podTemplate that meets the level, or change the namespace's level");
        }
        if (message.contains("exceeded quota")) {
            return Reason.QUOTA_EXCEEDED.because(refused + "; it starts when the quota has room");
        }
        return Reason.POD_REFUSED.because(refused + "; it will be tried again");
    }

    /** What keeps an unfinished pod from being ready; empty if nothing is known to be wrong. */
    public static Optional<Verdict> ofTrouble(PodView pod, PodContext context) {
        return pod.condition("PodScheduled", "False")
                .map(unscheduled -> unschedulable(
                        pod, PodView.detail(unscheduled.getReason(), unscheduled.getMessage()), context.nodes()))
                .or(() -> pod.containers()
                        .flatMap(container -> ofWaiting(pod, container).stream())
                        .findFirst())
                .or(() -> ofWarnings(pod, context.warnings()));
    }

    /** The verdict on a pod that should run. */
    public static Verdict ofHealth(PodView pod, PodContext context, Optional<Verdict> clockProblem) {
        return ofTrouble(pod, context)
                .or(() -> pod.restoring()
                        .map(files -> Reason.STARTING.because(
                                "Restoring the files of the container " + String.join(" and ", files.containers()))))
                .or(() -> pod.isPending() ? Optional.of(Reason.STARTING.because("The pod is starting")) : clockProblem)
                .orElseGet(() -> pod.isReady()
                        ? Reason.RUNNING.because("The sandbox is running")
                        : Reason.POD_NOT_READY.because("The pod is not ready; see kubectl describe pod " + pod.name()));
    }

    /** Why a pod has failed by itself. */
    public static Verdict ofFailure(PodView pod) {
        return ofOutOfMemory(pod).orElseGet(() -> Reason.POD_FAILED.because(otherFailure(pod)));
    }

    /** Empty unless the pod has failed for lack of memory. Its containers share one kernel, so any of them may show it. */
    public static Optional<Verdict> ofOutOfMemory(PodView pod) {
        return pod.hasFailed() && pod.wasKilledForMemory()
                ? Optional.of(Reason.OUT_OF_MEMORY.because(wantOfMemory(pod)))
                : Optional.empty();
    }

    /** Empty if the pod's snapshot can be restored, for all that is known. */
    public static Optional<Verdict> ofFailedRestore(PodView pod) {
        return pod.report()
                .map(NodeReport::failure)
                .filter(failure -> !failure.onlyInterrupted())
                .map(failure -> Verdict.of(failure, Reason.RESTORE_FAILED))
                .map(cause -> cause.reason()
                        .because("The snapshot " + pod.restoreFrom() + " cannot be restored: " + cause.message()));
    }

    /** Why the kubelet has given a pod a new sandbox. */
    public static String ofLostSandbox(PodView pod) {
        return pod.wasKilledForMemory() ? wantOfMemory(pod) : "The pod's sandbox crashed, or its node restarted";
    }

    private static String wantOfMemory(PodView pod) {
        String limits = memoryLimits(pod);
        return "The sandbox ran out of memory (OOMKilled) with "
                + (limits.isEmpty()
                        ? "no limit of its own; set resources.limits.memory to what it needs, which its node then reserves"
                        : "a limit of " + limits + "; raise resources.limits.memory");
    }

    private static String memoryLimits(PodView pod) {
        PodSpec spec = pod.pod().getSpec();
        List<Container> all = Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                .toList();
        return memoryLimit(spec.getResources())
                .orElseGet(() -> all.stream()
                        .flatMap(container -> memoryLimit(container.getResources())
                                .map(limit -> all.size() == 1 ? limit : limit + " for " + container.getName())
                                .stream())
                        .collect(Collectors.joining(" and ")));
    }

    private static Optional<String> memoryLimit(@Nullable ResourceRequirements resources) {
        return Optional.ofNullable(resources)
                .map(ResourceRequirements::getLimits)
                .map(limits -> limits.get("memory"))
                .map(Quantity::toString);
    }

    private static String otherFailure(PodView pod) {
        if (pod.status().getReason() != null) {
            return "The pod failed: "
                    + PodView.detail(pod.status().getReason(), pod.status().getMessage());
        }
        return pod.failedContainer().map(container -> exit(pod, container)).orElse("The pod failed");
    }

    // The pod's selector includes the RuntimeClass's, which is the self-test's label or those of the user's choice.
    private static Verdict unschedulable(PodView pod, String schedulerSays, Nodes nodes) {
        Map<String, String> selector =
                new TreeMap<>(Objects.requireNonNullElse(pod.pod().getSpec().getNodeSelector(), Map.of()));
        boolean needsLabel = selector.remove(Names.NODE_READY_LABEL) != null;
        List<NodeView> selected =
                nodes.all().filter(node -> node.hasLabels(selector)).toList();
        if (needsLabel && nodes.all().noneMatch(NodeView::takesSandboxes)) {
            return noReadyNode("No node", nodes.all());
        }
        if (!selector.isEmpty() && selected.isEmpty()) {
            return Reason.UNSCHEDULABLE.because("The pod fits no node, and waits for one with the labels " + selector
                    + " to join: " + schedulerSays);
        }
        if (!selected.isEmpty() && selected.stream().noneMatch(NodeView::takesSandboxes)) {
            return noReadyNode("No node with the labels " + selector, selected.stream());
        }
        return Reason.UNSCHEDULABLE.because("The pod fits no node"
                + CpuNeeds.avoidance(pod, nodes).map(why -> ", and " + why).orElse("") + ": " + schedulerSays);
    }

    private static Verdict noReadyNode(String subject, Stream<NodeView> nodes) {
        String cause = nodes.filter(node -> node.refusal() != null)
                .findFirst()
                .map(node -> " (" + node.name() + ": " + node.refusal() + ")")
                .orElse(" yet");
        return Reason.NO_READY_NODE.because(
                subject + " has passed its self-test" + cause + "; see the logs of the DaemonSet sandglass-agent");
    }

    private static Optional<Verdict> ofWaiting(PodView pod, ContainerStatus container) {
        ContainerStateWaiting waiting = PodView.state(container).getWaiting();
        if (waiting == null || waiting.getReason() == null) {
            return Optional.empty();
        }
        String cannotStart = "Container " + container.getName() + " cannot start: "
                + PodView.detail(waiting.getReason(), waiting.getMessage());
        return Optional.ofNullable(
                switch (waiting.getReason()) {
                    case "ContainerCreating", "PodInitializing" -> null;
                    case "InvalidImageName" -> Reason.INVALID_POD.because(cannotStart + "; correct the image's name");
                    case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull" ->
                        Reason.IMAGE_PULL_FAILED.because(cannotStart + "; check the image's name and pull secrets");
                    case "CrashLoopBackOff" -> Reason.CONTAINER_ERROR.because(exit(pod, container));
                    default -> Reason.CONTAINER_ERROR.because(cannotStart);
                });
    }

    private static String exit(PodView pod, ContainerStatus container) {
        String how = PodView.lastExit(container)
                .map(exit -> " with code " + exit.getExitCode() + " ("
                        + PodView.detail(exit.getReason(), exit.getMessage()) + ")")
                .orElse("");
        return "Container " + container.getName() + " exited" + how + "; see kubectl logs " + pod.name() + " -c "
                + container.getName();
    }

    // Events outlive what they tell of, so they count only while the pod has no sandbox.
    private static Optional<Verdict> ofWarnings(PodView pod, List<Event> warnings) {
        if (pod.isReady() || pod.condition("PodReadyToStartContainers", "True").isPresent()) {
            return Optional.empty();
        }
        return warnings.stream()
                .filter(event -> event.getMessage() != null)
                .max(Comparator.comparing((Event event) -> Objects.toString(event.getLastTimestamp(), ""))
                        .thenComparing(event -> event.getMetadata().getName()))
                .map(event -> PodContext.MOUNT_FAILED.equals(event.getReason())
                        ? Reason.VOLUME_ERROR.because(event.getMessage())
                        : ofRuntime(runtimeCause(event)));
    }

    private static Verdict ofRuntime(String cause) {
        String waits = NodeReport.Failure.WAITING_FOR_CLOCK + ": ";
        return cause.startsWith(waits)
                ? Reason.WAITING_FOR_CLOCK.because(cause.substring(waits.length()))
                : Reason.RUNTIME_ERROR.because("The node could not start the sandbox, and will try again: " + cause);
    }

    // The wrapping differs at every attempt by the sandbox's id, which would make each attempt a write.
    private static String runtimeCause(Event event) {
        String message = event.getMessage();
        if (message.contains(NO_HANDLER)) {
            return NO_HANDLER + " in containerd, until the node's agent has added it";
        }
        int mark = message.indexOf(AGENT_MARK);
        String cause = mark < 0 ? message : message.substring(mark + AGENT_MARK.length());
        return cause.replaceAll("\\b\\p{XDigit}{64}\\b", "ID")
                .replaceFirst("\\s*: unknown$", "")
                .strip();
    }
}
