package dev.sandglass.cli;

import dev.sandglass.cli.clock.ClockVerb;
import dev.sandglass.cli.guest.CopyVerb;
import dev.sandglass.cli.guest.ExecVerb;
import dev.sandglass.cli.guest.LogsVerb;
import dev.sandglass.cli.guest.RunVerb;
import dev.sandglass.cli.sandbox.CreateVerb;
import dev.sandglass.cli.sandbox.ForkVerb;
import dev.sandglass.cli.sandbox.PoolVerb;
import dev.sandglass.cli.sandbox.SnapshotVerb;
import dev.sandglass.cli.sandbox.StateVerb;
import dev.sandglass.client.internal.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The options that every verb takes, before or after its name. */
@Command(
        name = "sandglass",
        description = "Runs gVisor sandboxes on Kubernetes, each with its own wall clock.",
        synopsisSubcommandLabel = "COMMAND",
        abbreviateSynopsis = true,
        addMethodSubcommands = false,
        versionProvider = RootCommand.Version.class)
@SuppressWarnings({"NullAway.Init", "UnusedVariable"}) // picocli sets the fields, and reads those for help.
final class RootCommand implements Callable<Integer> {
    private static final List<Class<?>> VERBS = List.of(
            CreateVerb.class,
            RunVerb.class,
            ExecVerb.class,
            CopyVerb.class,
            LogsVerb.class,
            InfoVerb.class,
            ListVerb.class,
            ClockVerb.class,
            StateVerb.Pause.class,
            StateVerb.Resume.class,
            StateVerb.Stop.class,
            StateVerb.Start.class,
            SnapshotVerb.class,
            ForkVerb.class,
            PoolVerb.class,
            DeleteVerb.class,
            DoctorVerb.class);

    private final Shell shell;

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "In place of $$KUBECONFIG and ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "In place of the kubeconfig's current context.")
    private @Nullable String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "In place of the context's namespace.")
    private @Nullable String namespace;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    private boolean help;

    @Option(names = "--version", versionHelp = true, description = "Shows the command's version.")
    private boolean version;

    private RootCommand(Shell shell) {
        this.shell = shell;
    }

    /** It has only the verb with which the line begins, if any, since reading the options of all slows every start. */
    static CommandLine parser(Shell shell, List<String> arguments) {
        List<Class<?>> named = VERBS.stream()
                .filter(verb ->
                        arguments.indexOf(verb.getAnnotation(Command.class).name()) == 0)
                .toList();
        CommandLine parser = new CommandLine(new RootCommand(shell));
        // Only this constructor applies a verb's model transformer.
        (named.isEmpty() ? VERBS : named).forEach(verb -> parser.addSubcommand(new CommandLine(verb)));
        if (named.isEmpty()) {
            parser.getCommandSpec().addMethodSubcommands();
        }
        return parser;
    }

    Shell shell() {
        return shell;
    }

    Target target() {
        return new Target(kubeconfig, context, namespace, shell.stdinIsTerminal());
    }

    @Override
    public Integer call() {
        spec.commandLine().usage(spec.commandLine().getErr());
        return spec.exitCodeOnInvalidInput();
    }

    // picocli's own help command has a -h that clashes with the inherited one.
    @Command(name = "help", description = "Shows this help, or that of a command.")
    void help(@Parameters(arity = "0..1", paramLabel = "COMMAND") @Nullable String verb) {
        CommandLine described =
                verb == null ? spec.commandLine() : spec.subcommands().get(verb);
        if (described == null) {
            throw new CommandLine.ParameterException(spec.commandLine(), "there is no command \"" + verb + "\"");
        }
        described.usage(spec.commandLine().getOut());
    }

    /** The shells that read picocli's one script. */
    enum CompletingShell {
        BASH,
        ZSH
    }

    @Command(name = "completion", description = "Prints a completion script for bash and zsh.")
    void completion(
            @Parameters(arity = "0..1", paramLabel = "bash|zsh", description = "Both get the same script.") @Nullable
                    CompletingShell ignored) {
        spec.commandLine().getOut().print(AutoComplete.bash("sandglass", spec.commandLine()));
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = RootCommand.class.getPackage().getImplementationVersion();
            return new String[] {"sandglass " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
