package dev.sandglass.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.cli.Main;
import dev.sandglass.cli.Shell;
import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.runner.Packages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A user outside the checkout, whose kubeconfig names the test's namespace. Their home has the packages in
 * {@code target/dist}, and their PATH has kubectl, helm and the packaged command.
 */
public final class UserShell {
    private final Packages packages;
    private final Path home;

    private UserShell(Packages packages, Path home) {
        this.packages = packages;
        this.home = home;
    }

    public static UserShell open(Packages packages, Clients clients, String namespace) {
        try {
            var shell = new UserShell(packages, Files.createTempDirectory(packages.folder(), "home"));
            Files.createSymbolicLink(Disk.withParents(shell.home.resolve("target/dist")), packages.dist());
            Disk.write(
                    shell.kubeconfig(),
                    clients.kubectl("config", "view", "--minify", "--flatten").output());
            new Clients(clients.tools(), shell.kubeconfig())
                    .kubectl("config", "set-context", "--current", "--namespace", namespace)
                    .output();
            return shell;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path home() {
        return home;
    }

    public Path kubeconfig() {
        return home.resolve("kubeconfig");
    }

    /** The script ends at its first failing command. */
    public Command bash(String script) {
        return Command.of("bash", "-e", "-o", "pipefail", "-c", script)
                .in(home)
                .env("HOME", home)
                .env("LC_ALL", "C")
                .env("XDG_CACHE_HOME", packages.folder().resolve("cache"))
                .env("KUBECONFIG", kubeconfig())
                .env("JAVA_HOME", Jvm.home())
                .env("PATH", packages.bin() + ":" + System.getenv("PATH"));
    }

    /** Runs the command in this JVM, which saves starting another. */
    public Result sandglass(String... arguments) {
        return sandglass(InputStream.nullInputStream(), false, arguments);
    }

    public Result sandglass(InputStream stdin, boolean stderrIsTerminal, String... arguments) {
        var stdout = new ByteArrayOutputStream();
        var stderr = new ByteArrayOutputStream();
        List<String> words =
                new ArrayList<>(List.of("--kubeconfig", kubeconfig().toString()));
        words.addAll(List.of(arguments));
        int exitCode = Main.run(new Shell("sandglass", stdin, stdout, stderr, false, stderrIsTerminal), words);
        return new Result(exitCode, stdout.toString(UTF_8), stderr.toString(UTF_8));
    }
}
