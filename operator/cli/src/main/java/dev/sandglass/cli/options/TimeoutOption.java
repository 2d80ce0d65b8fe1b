package dev.sandglass.cli.options;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.client.internal.Waiter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option --timeout, of the verbs that wait for the controller. */
public final class TimeoutOption {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the cluster. The default is 5m.")
    private @Nullable String timeout;

    public Duration timeout() {
        return timeout == null ? Waiter.DEFAULT_TIMEOUT : positive("--timeout", timeout);
    }

    public static Duration positive(String flag, String text) {
        Duration length = Durations.parse(flag, text);
        if (length.isNegative() || length.isZero()) {
            throw new InvalidValueException(flag, text, "leaves no time", "write a length such as 30m");
        }
        return length;
    }
}
