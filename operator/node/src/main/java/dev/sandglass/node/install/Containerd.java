package dev.sandglass.node.install;

import java.io.IOException;

/** The node's containerd as a service. */
interface Containerd {
    /** What it runs with; fails while it is down, or up without its CRI plugin. */
    RunningConfig runningConfig(Distribution distribution) throws IOException;

    /** Restarts it. Containers run on. */
    void restart(Distribution distribution) throws IOException;
}
