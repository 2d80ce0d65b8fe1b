package dev.sandglass.controller.network;

import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.spec.InvalidSpecException;
import dev.sandglass.api.spec.Specs;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the ports of a spec, and carries a pool's to its leases. */
public final class Ports {
    /** On a member, which may outlive its pool. */
    private static final String ANNOTATION = PodPlan.ANNOTATION_PREFIX + "ports";

    private Ports() {}

    /** Throws {@link InvalidSpecException} if two are the same. The API server checks each when it gets the Service. */
    public static List<Port> check(@Nullable List<Port> ports) {
        List<Port> all = Objects.requireNonNullElse(ports, List.of());
        Set<String> seen = new HashSet<>();
        for (Port port : all) {
            ServicePort full = toServicePort(port);
            for (String key :
                    List.of("the port " + full.getPort() + "/" + full.getProtocol(), "the name " + full.getName())) {
                if (!seen.add(key)) {
                    throw new InvalidSpecException("spec.ports has " + key + " twice; change or remove one");
                }
            }
        }
        return all;
    }

    /** Empty for none. */
    public static Map<String, String> toAnnotations(List<Port> ports) {
        return ports.isEmpty()
                ? Map.of()
                : Map.of(ANNOTATION, Specs.write(ports).toString());
    }

    public static List<Port> of(PodView member) {
        return Specs.readLeniently(member.annotation(ANNOTATION).orElse(null), Port[].class)
                .map(List::of)
                .orElse(List.of());
    }

    static ServicePort toServicePort(Port port) {
        String protocol =
                Objects.requireNonNullElse(port.protocol(), Port.Protocol.TCP).name();
        return new ServicePortBuilder()
                .withName(
                        Objects.requireNonNullElse(port.name(), protocol.toLowerCase(Locale.ROOT) + "-" + port.port()))
                .withPort(port.port())
                .withNewTargetPort(Objects.requireNonNullElse(port.targetPort(), port.port()))
                .withProtocol(protocol)
                .build();
    }
}
