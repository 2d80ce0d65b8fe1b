package dev.sandglass.cli;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.cli.guest.GuestVerb;
import dev.sandglass.cli.options.MissingQuotes;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.output.Formats;
import dev.sandglass.cli.process.Stdout;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.kubeconfig.Proxies;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs the command, and turns what users can expect to go wrong into a line and an exit code. */
public final class Main {
    private Main() {}

    /** sandglass.sh sets the properties, since Java 17 cannot tell which streams are terminals. */
    public static void main(String[] arguments) {
        // The command has no logger, which SLF4J would warn of at each start.
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        // Java would keep a proxy's password back, which kubectl sends.
        System.getProperties().putIfAbsent(Proxies.WITHHELD_SCHEMES, "");
        WarmUp.begin();
        // System.out would hide a closed pipe.
        Shell shell = new Shell(
                System.getProperty("sandglass.name", "sandglass"),
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                Boolean.getBoolean("sandglass.stdin.terminal"),
                Boolean.getBoolean("sandglass.stderr.terminal"));
        int exitCode = run(shell, List.of(arguments));
        if (exitCode == 0) {
            approveClassArchive();
        }
        endSelectors();
        System.exit(exitCode);
    }

    /** The JVM's exit waits 300 ms for a thread in native code, and Java 17's HTTP client has no way to close it. */
    private static void endSelectors() {
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().endsWith("-SelectorManager"))
                .forEach(Thread::interrupt);
    }

    /** Returns the exit code. */
    public static int run(Shell shell, List<String> arguments) {
        Stdout stdout = new Stdout(shell.stdout());
        CommandLine parser = parser(shell, arguments).setOut(stdout.writer());
        try {
            int exitCode = parser.execute(arguments.toArray(String[]::new));
            return stdout.failure().map(cause -> lostOutput(parser, cause)).orElse(exitCode);
        } finally {
            parser.getOut().flush();
            parser.getErr().flush();
        }
    }

    private static CommandLine parser(Shell shell, List<String> words) {
        CommandLine parser = RootCommand.parser(shell, words)
                .setCommandName(shell.name())
                .registerConverter(ResourceName.class, ResourceName::parse)
                .registerConverter(Kind.class, ResourceName::kind)
                // An argument such as @file is the guest's.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28)
                .setErr(new PrintWriter(shell.stderr(), true, Charset.defaultCharset()));
        return parser.setParameterExceptionHandler(
                        (usageError, arguments) -> explain(MissingQuotes.explain(usageError, arguments)))
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (failure instanceof InvalidValueException) {
                        return explain(new ParameterException(command, failure.getMessage()));
                    }
                    if (!(failure instanceof SandglassException expected)) {
                        throw failure;
                    }
                    command.getErr().println("sandglass: " + Formats.printable(expected.getMessage()));
                    return command.getCommandSpec().exitCodeOnExecutionException();
                });
    }

    private static int lostOutput(CommandLine parser, String cause) {
        // A reader such as head has stopped reading, which needs no message.
        if (cause.contains("Broken pipe")) {
            return GuestVerb.BROKEN_PIPE;
        }
        parser.getErr().println("sandglass: cannot write the output: " + cause + "; any change that was made stands");
        List<CommandLine> commands = parser.getParseResult().asCommandLineList();
        return commands.get(commands.size() - 1).getCommandSpec().exitCodeOnExecutionException();
    }

    private static int explain(ParameterException usageError) {
        CommandLine command = usageError.getCommandLine();
        PrintWriter err = command.getErr();
        err.println("sandglass: " + usageError.getMessage());
        UnmatchedArgumentException.printSuggestions(usageError, err);
        err.println("See " + command.getCommandSpec().qualifiedName() + " --help");
        return command.getCommandSpec().exitCodeOnInvalidInput();
    }

    /** Tells sandglass.sh that this run went well, so that its archive of loaded classes is worth keeping. */
    private static void approveClassArchive() {
        String approval = System.getProperty("sandglass.archive.approval");
        try {
            if (approval != null) {
                Files.writeString(Path.of(approval), "");
            }
        } catch (IOException e) {
            // The next start is slower, and that is all.
        }
    }
}
