package dev.sandglass.controller.volume;

import dev.sandglass.api.sandbox.ClaimTemplate;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a Sandbox's own claims into its pod, and takes them out of a copy. */
public final class ClaimMounts {
    /** The volumes that are a Sandbox's own claims, with commas between them. */
    private static final String ANNOTATION = PodPlan.ANNOTATION_PREFIX + "claims";

    private ClaimMounts() {}

    /** Throws {@link InvalidSpecException} if the templates cannot make claims. */
    public static List<ClaimTemplate> check(@Nullable List<ClaimTemplate> templates) {
        List<ClaimTemplate> all = Objects.requireNonNullElse(templates, List.of());
        Set<String> names = new HashSet<>();
        for (ClaimTemplate template : all) {
            if (!names.add(template.name())) {
                throw new InvalidSpecException("spec.volumeClaimTemplates has " + template.name()
                        + " twice; create the Sandbox again with another name for one");
            }
        }
        return all;
    }

    /**
     * Edits a new pod, which has its Sandbox's name. A claim replaces a volume of its name.
     *
     * @param restoresMemory whether the containers must keep the mounts that they have
     * @throws InvalidSpecException if they cannot
     */
    public static Pod add(Pod pod, List<ClaimTemplate> templates, boolean restoresMemory) {
        PodSpec spec = pod.getSpec();
        for (ClaimTemplate template : templates) {
            String name = template.name();
            spec.getVolumes().removeIf(volume -> name.equals(volume.getName()));
            spec.getVolumes()
                    .add(new VolumeBuilder()
                            .withName(name)
                            .withNewPersistentVolumeClaim(
                                    claimName(template, pod.getMetadata().getName()), null)
                            .build());
            pod.getMetadata().getAnnotations().merge(ANNOTATION, name, (others, next) -> others + "," + next);
            if (isMounted(template, spec)) {
                continue;
            }
            String path = Objects.requireNonNullElse(template.mountPath(), "/" + name);
            if (restoresMemory) {
                throw new InvalidSpecException("spec.volumeClaimTemplates mounts " + name + " at " + path
                        + ", but the running processes of a memory snapshot cannot get another mount; give the source the"
                        + " same template, or restore a filesystem snapshot");
            }
            spec.getContainers()
                    .get(0)
                    .getVolumeMounts()
                    .add(new VolumeMountBuilder()
                            .withName(name)
                            .withMountPath(path)
                            .build());
        }
        return pod;
    }

    /** A copy gets empty folders, unless it has claims of its own. It must not write to its source's. */
    public static void remove(PodSpec copy, PodView source) {
        List<String> own = List.of(source.annotation(ANNOTATION).orElse("").split(",", -1));
        copy.getVolumes()
                .replaceAll(volume -> own.contains(volume.getName())
                        ? new VolumeBuilder()
                                .withName(volume.getName())
                                .withEmptyDir(new EmptyDirVolumeSource())
                                .build()
                        : volume);
    }

    static String claimName(ClaimTemplate template, String sandbox) {
        return template.name() + "-" + sandbox;
    }

    private static boolean isMounted(ClaimTemplate template, PodSpec spec) {
        Predicate<VolumeMount> ofClaim = mount -> template.name().equals(mount.getName());
        return template.mountPath() == null
                ? Stream.concat(spec.getInitContainers().stream(), spec.getContainers().stream())
                        .anyMatch(container -> container.getVolumeMounts().stream()
                                        .anyMatch(ofClaim)
                                || container.getVolumeDevices().stream()
                                        .anyMatch(device -> template.name().equals(device.getName())))
                : spec.getContainers().get(0).getVolumeMounts().stream()
                        .filter(ofClaim)
                        .anyMatch(mount -> template.mountPath().equals(mount.getMountPath()));
    }
}
