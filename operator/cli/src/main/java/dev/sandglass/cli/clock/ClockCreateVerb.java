package dev.sandglass.cli.clock;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.ClockOperations;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "create", description = "Creates a shared clock, which sandboxes follow with --clock-follow.")
final class ClockCreateVerb extends Verb {
    @Parameters(paramLabel = "NAME", converter = ResourceName.ClockName.class, description = "Its name.")
    private String name = "";

    @Option(
            names = "--start",
            paramLabel = "DATE",
            description = "The date at which it begins, such as 2028-01-31T23:00:00Z.")
    private @Nullable String start;

    @Option(
            names = "--offset",
            paramLabel = "DURATION",
            description = "Its distance from the real date, such as -400d.")
    private @Nullable String offset;

    @Option(
            names = "--rate",
            paramLabel = "RATE",
            description = "How many seconds pass on it in a real one, from 0 to 86400.")
    private @Nullable String rate;

    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            description = "Deletes it after this long, once it has no followers.")
    private @Nullable String ttl;

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Override
    public Integer call() {
        ClockRequest asked = new ClockParser("--")
                .parse(
                        new ClockSpec(offset, start, null, rate, null, null, null, null, null, null, null),
                        Instant.now());
        Duration lifetime = ttl == null ? null : TimeoutOption.positive("--ttl", ttl);
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Waiter waiter = waiter(cluster, timeout);
            Resource submitted = new ClockOperations(waiter)
                    .submit(
                            name,
                            asked.wall(),
                            rate == null ? null : asked.effectiveSteering().rate(),
                            lifetime,
                            Map.of());
            Resource ready = awaitReadyOrLeave(new SandboxOperations(waiter), submitted);
            output.print(out(), ready, Summaries.of(ready, Instant.now()));
            return 0;
        }
    }
}
