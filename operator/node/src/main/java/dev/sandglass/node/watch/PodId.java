package dev.sandglass.node.watch;

import io.fabric8.kubernetes.api.model.Pod;

/** A pod, as containerd names it to the runtime. */
public record PodId(String namespace, String name, String uid) {
    public static PodId of(Pod pod) {
        return new PodId(
                pod.getMetadata().getNamespace(),
                pod.getMetadata().getName(),
                pod.getMetadata().getUid());
    }

    /** The pod's key in an informer's cache. */
    public String key() {
        return namespace + "/" + name;
    }
}
