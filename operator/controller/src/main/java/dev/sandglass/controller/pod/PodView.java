package dev.sandglass.controller.pod;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NetworkProbes;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.StateRequest;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateRunning;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The facts about a pod that decisions rest on. A cached pod has only the fields that {@code Trims} keeps. */
public record PodView(Pod pod) {
    /** The words of containerd and of the kubelet. */
    private static final Set<String> UNSEEN_ENDS = Set.of("Unknown", "ContainerStatusUnknown");

    public String name() {
        return pod.getMetadata().getName();
    }

    public String uid() {
        return pod.getMetadata().getUid();
    }

    public Instant createdAt() {
        return Instant.parse(pod.getMetadata().getCreationTimestamp());
    }

    /** Null until it is scheduled. */
    public @Nullable String nodeName() {
        return pod.getSpec().getNodeName();
    }

    public PodStatus status() {
        return Objects.requireNonNullElseGet(pod.getStatus(), PodStatus::new);
    }

    public Optional<String> annotation(String key) {
        return Optional.ofNullable(pod.getMetadata().getAnnotations().get(key));
    }

    public @Nullable String revision() {
        return pod.getMetadata().getAnnotations().get(PodPlan.REVISION_ANNOTATION);
    }

    public @Nullable String templateRevision() {
        return pod.getMetadata().getAnnotations().get(PodPlan.TEMPLATE_REVISION_ANNOTATION);
    }

    /** The snapshot that the pod starts from. */
    public @Nullable String restoreFrom() {
        return pod.getMetadata().getAnnotations().get(Names.RESTORE_FROM_ANNOTATION);
    }

    /** The guest's date when that snapshot was captured. The first release did not note it. */
    public Optional<Instant> guestTimeAtCapture() {
        return annotation(PodPlan.CAPTURE_TIME_ANNOTATION).flatMap(PodView::instant);
    }

    /** When the first container began to run: by the node's clock, to the second. */
    public Optional<Instant> runsSince() {
        return containers()
                .flatMap(container -> Stream.of(
                        Optional.ofNullable(state(container).getRunning()).map(ContainerStateRunning::getStartedAt),
                        lastExit(container).map(ContainerStateTerminated::getStartedAt)))
                .flatMap(since -> since.flatMap(PodView::instant).stream())
                // That is the start of a container that could not start.
                .filter(since -> since.isAfter(Instant.EPOCH))
                .min(Comparator.naturalOrder());
    }

    private static Optional<Instant> instant(@Nullable String text) {
        try {
            return Optional.ofNullable(text).map(Instant::parse);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** Whether the pod asks its node for that state. */
    public boolean asksFor(RunState state) {
        return annotation(Names.STATE_ANNOTATION)
                .orElse(RunState.RUNNING.text())
                .equals(state.text());
    }

    /** Whether the node has brought about that state, in answer to the pod's latest request and not an earlier one. */
    public boolean hasReached(RunState state) {
        boolean paused = state != RunState.RUNNING;
        return asksFor(state)
                && answer().stream().anyMatch(report -> report.problem() == null && report.paused() == paused);
    }

    /** Why the node has not met the pod's latest request yet. */
    public Optional<String> stateProblem() {
        return answer().map(NodeReport::problem);
    }

    /** A request whose id the pod has never had: each change of a pod changes its version. */
    public StateRequest request(RunState state) {
        return new StateRequest(state, pod.getMetadata().getResourceVersion());
    }

    private Optional<NodeReport> answer() {
        String id = pod.getMetadata().getAnnotations().get(Names.STATE_ID_ANNOTATION);
        return report().filter(report -> id == null || id.equals(report.stateId()));
    }

    public Optional<NodeReport> report() {
        return NodeReport.fromAnnotations(pod.getMetadata().getAnnotations());
    }

    public boolean belongsTo(HasMetadata owner) {
        return pod.hasOwnerReferenceFor(owner.getMetadata().getUid());
    }

    public Duration gracePeriod() {
        long seconds = Objects.requireNonNullElse(pod.getSpec().getTerminationGracePeriodSeconds(), 0L);
        return Duration.ofSeconds(Math.min(seconds, Integer.MAX_VALUE));
    }

    public boolean isTerminating() {
        return pod.isMarkedForDeletion();
    }

    public boolean isReady() {
        return condition("Ready", "True").isPresent() && restoring().isEmpty();
    }

    /** The containers that wait for a snapshot's files, in a pod that the kubelet calls running. */
    public Optional<NodeReport.Restoring> restoring() {
        return isRunning() && restoreFrom() != null
                ? report().map(NodeReport::restoring)
                        .filter(files -> !files.containers().stream().allMatch(this::hasEndedForGood))
                : Optional.empty();
    }

    private boolean hasEndedForGood(String name) {
        return "Never".equals(pod.getSpec().getRestartPolicy())
                && status().getContainerStatuses().stream()
                        .anyMatch(container -> name.equals(container.getName())
                                && state(container).getTerminated() != null);
    }

    /** Whether the pod may still need its snapshot to start. Only the node can tell that it has had all of it. */
    public boolean isReadingSnapshot() {
        return restoreFrom() != null && (isPending() || restoring().isPresent() || (isRunning() && report().isEmpty()));
    }

    /** Empty if it has several, of which init containers count too. */
    public Optional<Container> onlyContainer() {
        List<Container> containers = RecordedTemplate.containers(pod.getSpec()).toList();
        return containers.size() == 1 ? Optional.of(containers.get(0)) : Optional.empty();
    }

    /** Whether the pod will be ready at the kubelet's next look, unless its container has ended by then. */
    public boolean runsUnseen() {
        return isPending()
                && onlyContainer()
                        .filter(only -> Stream.of(only.getReadinessProbe(), only.getStartupProbe(), only.getLifecycle())
                                .allMatch(Objects::isNull))
                        .isPresent()
                && report().filter(report -> report.started() && report.restoring() == null)
                        .isPresent();
    }

    /** By the node's clock, to the second. */
    public Optional<String> readySince() {
        return condition("Ready", "True").map(PodCondition::getLastTransitionTime);
    }

    public boolean hasNetworkReadinessProbe() {
        return RecordedTemplate.containers(pod.getSpec())
                .anyMatch(container -> NetworkProbes.usesNetwork(container.getReadinessProbe()));
    }

    /** Whether the kubelet says so, or every container still waits for a snapshot's files. */
    public boolean isPending() {
        return status().getPhase() == null
                || status().getPhase().equals("Pending")
                || restoring().filter(files -> !files.anyFilled()).isPresent();
    }

    private boolean isRunning() {
        return "Running".equals(status().getPhase());
    }

    public boolean hasSucceeded() {
        return "Succeeded".equals(status().getPhase());
    }

    public boolean hasFailed() {
        return "Failed".equals(status().getPhase());
    }

    /** Whether any container has run, so that replacing the pod could lose something. */
    public boolean hasRun() {
        return !isPending()
                || runsUnseen()
                || containers()
                        .anyMatch(container -> state(container).getRunning() != null
                                || lastExit(container).isPresent());
    }

    /** How the pod was lost through no doing of its own programs; empty if it was not. */
    public Optional<String> accident() {
        return eviction()
                .map(cause -> "The pod was ended by the cluster (" + cause + ")")
                .or(() -> vanishedContainer().map(name -> "The node has lost the container " + name))
                .or(() -> report().map(NodeReport::failure)
                        .filter(NodeReport.Failure::onlyInterrupted)
                        .map(NodeReport.Failure::message));
    }

    /** Why the cluster, and not the pod's own programs, ended it; empty if it did not. */
    private Optional<String> eviction() {
        if (!hasFailed() || "DeadlineExceeded".equals(status().getReason())) {
            return Optional.empty();
        }
        return Optional.ofNullable(status().getReason())
                .map(reason -> detail(reason, status().getMessage()))
                .or(() -> condition("DisruptionTarget", "True").map(c -> detail(c.getReason(), c.getMessage())));
    }

    /** A container whose end nobody saw, as after a restart of its node. */
    private Optional<String> vanishedContainer() {
        if ("DeadlineExceeded".equals(status().getReason())) {
            return Optional.empty();
        }
        // The kubelet can lose track of an init container that has done its work, in a pod that runs on.
        return (hasFailed() ? containers() : status().getContainerStatuses().stream())
                .filter(container -> Optional.ofNullable(state(container).getTerminated())
                        .map(ContainerStateTerminated::getReason)
                        .filter(UNSEEN_ENDS::contains)
                        .isPresent())
                .map(ContainerStatus::getName)
                .findFirst();
    }

    /** The first container whose last run ended with a code other than 0. Sidecars, which are killed, come last. */
    public Optional<ContainerStatus> failedContainer() {
        return Stream.concat(status().getContainerStatuses().stream(), status().getInitContainerStatuses().stream())
                .filter(container -> lastExit(container).stream().anyMatch(exit -> exit.getExitCode() != 0))
                .findFirst();
    }

    boolean wasKilledForMemory() {
        return containers()
                .flatMap(container -> lastExit(container).stream())
                .anyMatch(exit -> "OOMKilled".equals(exit.getReason()));
    }

    public Optional<Long> failedExitCode() {
        return failedContainer().flatMap(PodView::lastExit).map(exit -> (long) exit.getExitCode());
    }

    Optional<PodCondition> condition(String type, String status) {
        return status().getConditions().stream()
                .filter(condition -> type.equals(condition.getType()) && status.equals(condition.getStatus()))
                .findFirst();
    }

    public Stream<ContainerStatus> containers() {
        return Stream.concat(status().getInitContainerStatuses().stream(), status().getContainerStatuses().stream());
    }

    static ContainerState state(ContainerStatus container) {
        return Objects.requireNonNullElseGet(container.getState(), ContainerState::new);
    }

    static Optional<ContainerStateTerminated> lastExit(ContainerStatus container) {
        return Optional.ofNullable(state(container).getTerminated())
                .or(() -> Optional.ofNullable(container.getLastState()).map(ContainerState::getTerminated));
    }

    static String detail(@Nullable String reason, @Nullable String message) {
        return Stream.of(reason, message)
                .filter(part -> part != null && !part.isBlank())
                .map(String::strip)
                .collect(Collectors.joining(": "));
    }
}
