package dev.sandglass.node.install;

import java.io.IOException;

/** Lets the nodes whose restart takes an API server along go one at a time. */
public interface RestartTurns {
    /** It is another node's turn. */
    final class WaitingException extends IOException {
        public WaitingException(String node) {
            super("waiting to restart containerd, until " + node + " has done so");
        }
    }

    /** Makes it this node's turn, or throws {@link WaitingException}. */
    void take() throws IOException;

    /** Ends this node's turn, if it has one. It is called again and again, so it may fail in silence. */
    void end();
}
