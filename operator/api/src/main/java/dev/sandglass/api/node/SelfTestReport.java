package dev.sandglass.api.node;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether a node can give sandboxes their clocks, and if not, why.
 *
 * @param cpuFeatures those that gVisor compares when it restores memory, with commas between them
 */
public record SelfTestReport(
        boolean passed,
        String message,
        @Nullable String engineVersion,
        @Nullable String engineDigest,
        @Nullable String cpuFeatures) {
    public SelfTestReport {
        Objects.requireNonNull(message);
    }

    public SelfTestReport(
            boolean passed, String message, @Nullable String engineVersion, @Nullable String engineDigest) {
        this(passed, message, engineVersion, engineDigest, null);
    }

    /** The report among a node's annotations; empty if it is absent or unreadable. */
    public static Optional<SelfTestReport> fromAnnotations(Map<String, String> annotations) {
        return Reports.read(annotations.get(Names.SELF_TEST_ANNOTATION), SelfTestReport.class);
    }

    public String toJson() {
        return Reports.write(this);
    }
}
