package dev.sandglass.node.sandbox;

import dev.sandglass.node.io.Json;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ExecAction;
import io.fabric8.kubernetes.api.model.Lifecycle;
import io.fabric8.kubernetes.api.model.LifecycleHandler;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Probe;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists a pod's exec {@code preStop} hooks, for which the launcher wakes it. {@code stop_hook.c} is the other side. */
final class StopHooks {
    /** The kubelet gives a pod that is deleted with no grace period this long. */
    private static final long LEAST_GRACE_SECONDS = 2;

    private static final Pattern ESCAPE_OR_MARKUP = Pattern.compile("\\\\u.{4}|\\\\.|[<>&\u2028\u2029]");

    private StopHooks() {}

    /** Leaves out a command that is also a probe's, which would end every pause. */
    static String of(Pod pod) {
        List<Container> containers = Stream.concat(
                        pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
                .toList();
        Set<List<String>> probes = containers.stream()
                .flatMap(container -> Stream.of(
                        container.getLivenessProbe(), container.getReadinessProbe(), container.getStartupProbe()))
                .filter(Objects::nonNull)
                .map(Probe::getExec)
                .filter(Objects::nonNull)
                .map(ExecAction::getCommand)
                .collect(Collectors.toSet());
        long grace = Math.max(
                LEAST_GRACE_SECONDS, Objects.requireNonNullElse(pod.getSpec().getTerminationGracePeriodSeconds(), 0L));
        return containers.stream()
                .flatMap(container -> Optional.ofNullable(container.getLifecycle())
                        .map(Lifecycle::getPreStop)
                        .map(LifecycleHandler::getExec)
                        .map(ExecAction::getCommand)
                        .stream())
                .filter(command -> !command.isEmpty() && !probes.contains(command))
                .map(command -> grace + " " + asGoWrites(command) + "\n")
                .collect(Collectors.joining());
    }

    // Go escapes markup as well, and writes hexadecimal digits in lower case.
    private static String asGoWrites(List<String> command) {
        return ESCAPE_OR_MARKUP
                .matcher(Json.write(command))
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group().length() == 1
                                ? "\\u%04x".formatted((int) found.group().charAt(0))
                                : found.group().toLowerCase(Locale.ROOT)));
    }
}
