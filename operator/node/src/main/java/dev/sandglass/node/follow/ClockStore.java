package dev.sandglass.node.follow;

import dev.sandglass.api.sharedclock.NodeProgress;
import dev.sandglass.api.sharedclock.SandboxClock;
import java.io.IOException;
import java.util.Optional;

/** The SandboxClocks, as one node reads and writes them. */
interface ClockStore {
    /** As it was after this node's last write, or later. */
    Optional<SandboxClock> find(ClockId id);

    /** Replaces this node's entry. */
    void write(SandboxClock clock, NodeProgress progress) throws IOException;

    /** The same, and false instead if anyone has written since that version. */
    boolean writeIfUnchanged(SandboxClock clock, NodeProgress progress) throws IOException;
}
