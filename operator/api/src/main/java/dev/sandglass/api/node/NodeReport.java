package dev.sandglass.api.node;

import dev.sandglass.api.clock.AppliedClock;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a node has applied to a pod's sandbox, and read back from it.
 *
 * @param sandboxId the container runtime's name for the sandbox
 * @param clock null without clock options
 */
public record NodeReport(String sandboxId, @Nullable AppliedClock clock) {
    public NodeReport {
        Objects.requireNonNull(sandboxId);
    }

    /** The report among a pod's annotations; empty if it is absent or unreadable. */
    public static Optional<NodeReport> fromAnnotations(Map<String, String> annotations) {
        return Reports.read(annotations.get(Names.REPORT_ANNOTATION), NodeReport.class);
    }

    public String toJson() {
        return Reports.write(this);
    }
}
