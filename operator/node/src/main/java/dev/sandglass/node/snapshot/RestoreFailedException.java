package dev.sandglass.node.snapshot;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.snapshot.data.NonRetryableException;

/** A restore that another try would not fix. */
public final class RestoreFailedException extends NonRetryableException {
    private final String reason;

    public RestoreFailedException(String reason, String message) {
        super(message);
        this.reason = reason;
    }

    public NodeReport.Failure failure() {
        return new NodeReport.Failure(reason, Causes.shortened(Causes.of(this)));
    }
}
