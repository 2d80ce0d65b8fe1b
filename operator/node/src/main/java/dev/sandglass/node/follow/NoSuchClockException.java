package dev.sandglass.node.follow;

import dev.sandglass.api.node.NodeReport;
import java.io.IOException;

/** A pod must wait for its clock. The message begins with the reason, by which the controller knows it in an Event. */
public final class NoSuchClockException extends IOException {
    private static final long serialVersionUID = 1L;

    private final String cause;

    NoSuchClockException(String cause) {
        super(NodeReport.Failure.WAITING_FOR_CLOCK + ": " + cause);
        this.cause = cause;
    }

    public NodeReport.Failure failure() {
        return new NodeReport.Failure(NodeReport.Failure.WAITING_FOR_CLOCK, cause);
    }
}
