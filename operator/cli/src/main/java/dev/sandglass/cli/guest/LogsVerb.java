package dev.sandglass.cli.guest;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.ContainerOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.guest.LogReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "logs", description = "Prints what a sandbox's main command has written to stdout and stderr.")
public final class LogsVerb extends Verb {
    @Option(
            names = {"-f", "--follow"},
            description = "Goes on until the container ends.")
    private boolean follow;

    @Option(names = "--tail", paramLabel = "LINES", description = "Begins with only so many of the latest lines.")
    private @Nullable Integer tail;

    @Mixin
    private ContainerOption container = new ContainerOption();

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Parameters(paramLabel = "SANDBOX", converter = ResourceName.SandboxName.class, description = "Its name.")
    private String name = "";

    @Override
    public Integer call() {
        if (tail != null && tail < 0) {
            throw usageError("--tail " + tail + " is negative; give a number of lines, or leave it out for all");
        }
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            new LogReader(waiter(cluster, timeout), new LogReader.Query(container.name(), follow, tail))
                    .copy(cluster.get(Kind.SANDBOX, name), shell().stdout());
            return 0;
        } catch (UncheckedIOException e) {
            return GuestVerb.afterStreamFailure("the logs", e);
        }
    }
}
