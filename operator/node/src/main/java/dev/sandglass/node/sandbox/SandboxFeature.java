package dev.sandglass.node.sandbox;

/** What a sandbox of the first release lacks, and saved memory passes on to its restores. */
public enum SandboxFeature {
    /** Its /dev/shm is in the guest, and not a folder of the node. {@code mounts.c} is the other side. */
    OWN_SHM("own-shm"),
    /** Its cgroup files hold some container's limits. {@code limits.c} is the other side. */
    SHOWS_LIMITS("shows-limits");

    private final String text;

    SandboxFeature(String text) {
        this.text = text;
    }

    /** The name of its file in the sandbox's folder, and of its fact in a snapshot's manifest. */
    public String text() {
        return text;
    }
}
