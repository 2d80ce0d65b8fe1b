package dev.sandglass.controller.pod;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.PodSource;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a pod that would escape its sandbox, or its clock. */
final class TemplateRules {
    private static final String TEMPLATE = "spec.podTemplate.";
    static final List<String> RESERVED_PREFIXES = List.of("dev.gvisor.", Names.PREFIX);

    private TemplateRules() {}

    static void check(PodSource source) {
        PodTemplateSpec template = source.podTemplate();
        if (Stream.of(source.image(), template, source.fromSnapshot(), source.fromSandbox())
                        .filter(Objects::nonNull)
                        .count()
                != 1) {
            throw new InvalidSpecException("spec " + PodSource.ONE_SOURCE_MESSAGE);
        }
        if (template == null) {
            return;
        }
        if (Stream.of(source.command(), source.env(), source.resources(), source.nodeSelector(), source.tolerations())
                .anyMatch(Objects::nonNull)) {
            throw new InvalidSpecException("spec: " + PodSource.IMAGE_FIELDS_MESSAGE);
        }
        check(template);
    }

    static void check(PodTemplateSpec template) {
        for (String field : template.getAdditionalProperties().keySet()) {
            refuse(field, "is unknown; a template has metadata and spec");
        }
        if (template.getMetadata() != null) {
            checkMetadata(template.getMetadata());
        }
        if (template.getSpec() == null) {
            refuse("spec", "is missing; add one with at least one container");
        }
        checkSpec(template.getSpec());
    }

    private static void checkMetadata(ObjectMeta metadata) {
        checkKeys("metadata.labels", metadata.getLabels());
        checkKeys("metadata.annotations", metadata.getAnnotations());
    }

    private static void checkKeys(String field, Map<String, String> entries) {
        for (String key : entries.keySet()) {
            if (RESERVED_PREFIXES.stream().anyMatch(key::startsWith)) {
                refuse(field, "has the reserved key \"" + key + "\"; remove it, and set spec.clock or spec.network");
            }
        }
    }

    private static void checkSpec(PodSpec spec) {
        checkHostNamespace("hostNetwork", spec.getHostNetwork());
        checkHostNamespace("hostPID", spec.getHostPID());
        checkHostNamespace("hostIPC", spec.getHostIPC());
        checkContainers("initContainers", spec.getInitContainers());
        checkContainers("containers", spec.getContainers());
        String runtimeClass = spec.getRuntimeClassName();
        if (runtimeClass != null && !runtimeClass.equals(Names.RUNTIME_CLASS)) {
            refuse(
                    "spec.runtimeClassName",
                    "\"" + runtimeClass + "\" would ignore the clock; remove it, or write " + Names.RUNTIME_CLASS);
        }
    }

    private static void checkHostNamespace(String field, @Nullable Boolean shared) {
        if (Boolean.TRUE.equals(shared)) {
            refuse("spec." + field, "would share a namespace with the node; remove it");
        }
    }

    private static void checkContainers(String field, List<Container> containers) {
        for (int i = 0; i < containers.size(); i++) {
            var security = containers.get(i).getSecurityContext();
            if (security != null && Boolean.TRUE.equals(security.getPrivileged())) {
                refuse(
                        "spec." + field + "[" + i + "].securityContext.privileged",
                        "would give the sandbox the node's devices; remove it, and add the capabilities that it needs");
            }
        }
    }

    private static void refuse(String field, String causeAndWayOut) {
        throw new InvalidSpecException(TEMPLATE + field + " " + causeAndWayOut);
    }
}
