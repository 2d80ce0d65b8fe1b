package dev.sandglass.node.follow;

/** A SandboxClock. The namespace is always that of the pod that names it. */
public record ClockId(String namespace, String name) {
    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
