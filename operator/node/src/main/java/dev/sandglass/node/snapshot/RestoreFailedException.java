package dev.sandglass.node.snapshot;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.host.Causes;
import dev.sandglass.node.storage.LastingException;

/** A restore that another try would not mend. */
public final class RestoreFailedException extends LastingException {
    private final String reason;

    RestoreFailedException(String reason, String message) {
        super(message);
        this.reason = reason;
    }

    public NodeReport.Failure failure() {
        return new NodeReport.Failure(reason, Causes.shortened(Causes.of(this)));
    }
}
