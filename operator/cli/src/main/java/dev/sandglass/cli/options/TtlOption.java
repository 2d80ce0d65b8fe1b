package dev.sandglass.cli.options;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option --ttl, of the verbs that create sandboxes that last. */
public final class TtlOption {
    private static final Duration MIN_RETENTION = Duration.ofHours(1);

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            description = "Ends the sandbox this long after it is ready. Once it has ended, by this or by its command's"
                    + " exit, it is kept as long again, at least 1h, and then deleted with its logs and saves.")
    private @Nullable String ttl;

    /** By their fields in a spec. */
    public Map<String, Duration> lifetimes() {
        if (ttl == null) {
            return Map.of();
        }
        Duration length = TimeoutOption.positive("--ttl", ttl);
        // A job that ends early must still have its logs when its owner comes back at the end of the ttl.
        return Map.of(
                "ttl", length, "deleteAfterFinished", length.compareTo(MIN_RETENTION) > 0 ? length : MIN_RETENTION);
    }
}
