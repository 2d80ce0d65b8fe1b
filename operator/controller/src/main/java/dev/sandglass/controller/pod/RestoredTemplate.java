package dev.sandglass.controller.pod;

import dev.sandglass.api.snapshot.CaptureOrder;
import dev.sandglass.api.snapshot.Captured;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotStatus;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.PodSource;
import dev.sandglass.api.spec.Specs;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the template of a pod that restores a snapshot, from the recorded one and the fields of the restoring spec. */
final class RestoredTemplate {
    private RestoredTemplate() {}

    /** Throws {@link InvalidSpecException} if the two do not go together. */
    static PodTemplateSpec of(SandboxSnapshot snapshot, PodSource source) {
        String name = snapshot.name();
        SnapshotStatus status = snapshot.readStatus();
        PodTemplateSpec template = Specs.readLeniently(
                        Objects.toString(status.podTemplate(), null), PodTemplateSpec.class)
                .filter(recorded -> recorded.getSpec() != null
                        && !recorded.getSpec().getContainers().isEmpty())
                .orElseThrow(() -> new InvalidSpecException(
                        "The SandboxSnapshot " + name + " has no readable pod template; capture another"));
        TemplateRules.check(template);
        boolean memory = snapshot.order().map(CaptureOrder::type).equals(Optional.of(SnapshotType.MEMORY));
        PodSpec spec = template.getSpec();
        // A save already has the command and environment of this spec.
        if (name.equals(source.fromSnapshot()) || isOfFork(snapshot, source)) {
            setProgram(spec.getContainers().get(0), source, memory);
        }
        setPlacement(spec, source);
        if (Captured.ON_NODE.equals(status.storage()) && status.nodeName() != null) {
            bind(spec, status.nodeName());
        }
        return memory ? withoutStartup(template) : template;
    }

    private static boolean isOfFork(SandboxSnapshot snapshot, PodSource source) {
        return Specs.text(snapshot.getSpec(), "/sandbox").equals(source.fromSandbox());
    }

    private static void setProgram(Container main, PodSource source, boolean memory) {
        List<String> command = source.command();
        if (command != null
                && !command.isEmpty()
                && !command.equals(Stream.concat(main.getCommand().stream(), main.getArgs().stream())
                        .toList())) {
            refuseIf(memory, "spec.command");
            main.setCommand(command);
            main.setArgs(List.of());
        }
        for (EnvVar variable : Objects.requireNonNullElse(source.env(), List.<EnvVar>of())) {
            if (!main.getEnv().contains(variable)) {
                refuseIf(memory, "spec.env " + variable.getName());
                setVariable(main.getEnv(), variable);
            }
        }
    }

    // In place, since a later variable may refer to an earlier one.
    private static void setVariable(List<EnvVar> env, EnvVar variable) {
        env.replaceAll(old -> Objects.equals(old.getName(), variable.getName()) ? variable : old);
        if (!env.contains(variable)) {
            env.add(variable);
        }
    }

    private static void refuseIf(boolean memory, String field) {
        if (memory) {
            throw new InvalidSpecException(
                    field + " differs from that of the memory snapshot, whose processes are already running;"
                            + " remove it, or restore a filesystem snapshot");
        }
    }

    /** Beside an image these fields are the whole truth, so there one that was removed is removed from the save too. */
    private static void setPlacement(PodSpec spec, PodSource source) {
        // A save is recorded without its node, which its own Sandbox's template may still ask for.
        if (source.podTemplate() != null) {
            PodSpec own = new PodSpecBuilder(source.podTemplate().getSpec()).build();
            spec.setNodeName(own.getNodeName());
            spec.setNodeSelector(own.getNodeSelector());
            spec.setAffinity(own.getAffinity());
        }
        boolean whole = source.image() != null;
        if (whole || source.resources() != null) {
            spec.getContainers().get(0).setResources(source.resources());
        }
        if (whole || source.nodeSelector() != null) {
            spec.setNodeSelector(Objects.requireNonNullElse(source.nodeSelector(), Map.of()));
        }
        if (whole || source.tolerations() != null) {
            spec.setTolerations(Objects.requireNonNullElse(source.tolerations(), List.of()));
        }
    }

    // By affinity and not by nodeName, so that the scheduler still checks the node's room and taints.
    private static void bind(PodSpec spec, String node) {
        var byName = new NodeSelectorRequirement("metadata.name", "In", List.of(node));
        NodeTerms.edit(spec, term -> term.setMatchFields(List.of(byName)));
    }

    /**
     * Leaves out what has run already. gVisor resumes the guest only when all its containers are back, so the kubelet
     * must also not wait for a hook or for a sidecar's probe before it starts the next one.
     */
    private static PodTemplateSpec withoutStartup(PodTemplateSpec template) {
        PodSpec fresh = template.getSpec();
        PodSpec spec = new PodSpecBuilder(fresh).build();
        spec.getInitContainers().removeIf(container -> !"Always".equals(container.getRestartPolicy()));
        spec.getInitContainers().forEach(sidecar -> sidecar.setStartupProbe(null));
        RecordedTemplate.containers(spec)
                .map(Container::getLifecycle)
                .filter(Objects::nonNull)
                .forEach(hooks -> hooks.setPostStart(null));
        if (spec.getInitContainers().equals(fresh.getInitContainers())
                && spec.getContainers().equals(fresh.getContainers())) {
            return template;
        }
        PodSpec containers = new PodSpecBuilder()
                .withInitContainers(fresh.getInitContainers())
                .withContainers(fresh.getContainers())
                .build();
        return new PodTemplateSpecBuilder(template)
                .editOrNewMetadata()
                .addToAnnotations(
                        RecordedTemplate.FRESH_CONTAINERS_ANNOTATION,
                        Specs.write(containers).toString())
                .endMetadata()
                .withSpec(spec)
                .build();
    }
}
