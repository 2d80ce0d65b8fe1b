package dev.sandglass.node.watch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.api.spec.Trims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;

/** What the agent's client keeps of the pods, snapshots and clocks that it reads, in a watch or otherwise. */
public final class CachedFields {
    private CachedFields() {}

    public static KubernetesSerialization serialization() {
        return ServerJson.trimming(Map.of(
                Pod.class,
                CachedFields::pod,
                SandboxSnapshot.class,
                CachedFields::snapshot,
                SandboxClock.class,
                CachedFields::clock));
    }

    private static void pod(ObjectNode pod) {
        if (!Names.RUNTIME_CLASS.equals(pod.at("/spec/runtimeClassName").asText())) {
            Trims.edit(pod.path("metadata"), metadata -> metadata.remove("annotations"));
            Trims.edit(pod.path("spec"), spec -> spec.retain("runtimeClassName"));
            Trims.edit(pod.path("status"), status -> status.retain("phase"));
        }
        Trims.pod(pod);
    }

    private static void clock(ObjectNode clock) {
        Trims.metadata(clock);
        clock.putObject("spec");
        Trims.edit(clock.path("status"), status -> status.retain("order", "nodes"));
    }

    private static void snapshot(ObjectNode snapshot) {
        Trims.metadata(snapshot);
        snapshot.putObject("spec");
        Trims.edit(snapshot.path("status"), status -> status.remove("podTemplate"));
    }
}
