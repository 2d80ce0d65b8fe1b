package dev.sandglass.cli.guest;

import dev.sandglass.cli.options.EnvOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.process.Cleanup;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.guest.Guest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "exec",
        description = "Runs a command in a running sandbox, and ends with its exit code.",
        customSynopsis = "${ROOT-COMMAND-NAME} exec [OPTIONS] SANDBOX -- COMMAND...")
public final class ExecVerb extends GuestVerb {
    @Mixin
    private EnvOption env = new EnvOption();

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Parameters(
            index = "0",
            paramLabel = "SANDBOX",
            converter = ResourceName.SandboxName.class,
            description = "Its name.")
    private String name = "";

    @Parameters(index = "1..*", paramLabel = "COMMAND", description = "The program and its arguments.")
    private List<String> command = new ArrayList<>();

    @Override
    public Integer call() {
        ToIntFunction<Guest> execution = prepare(command, env.variables());
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Resource sandbox =
                    new SandboxOperations(waiter(cluster, timeout)).awaitRunning(cluster.get(Kind.SANDBOX, name));
            // The node would end the command anyway, but only after the user has the prompt back.
            Cleanup cleanup = new Cleanup(cluster.commands()::close);
            return cleanup.after(() -> execution.applyAsInt(new Guest(cluster, sandbox)), OWN_FAILURE);
        }
    }
}
