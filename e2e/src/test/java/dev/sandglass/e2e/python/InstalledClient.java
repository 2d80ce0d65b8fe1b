package dev.sandglass.e2e.python;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.dist.Distribution;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.tools.Python;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** The wheel, installed in a folder beside the build's pinned packages, which takes no download. */
public record InstalledClient(Path wheel, Path interpreter, Path site, Path tests) {
    static final int LONGEST_MINUTES = 30;

    public static InstalledClient in(Path folder, TestCluster cluster) throws IOException {
        Tools tools = cluster.clients().tools();
        var client = new InstalledClient(
                new Distribution(cluster.project(), tools).wheel(folder),
                Python.interpreter(cluster.project(), tools.cache()),
                folder.resolve("site"),
                cluster.project().resolve("e2e/src/test/python"));
        Command.of(client.interpreter, "-m", "pip", "install", "--no-index", "--no-deps")
                .with("--target", client.site, client.wheel)
                .output();
        return client;
    }

    /** Runs those tests of a pytest file that have these marks. */
    void assertPasses(String file, String marks, UserShell user) {
        String report = python(user, "-m", "pytest", "--quiet", "--exitfirst", "--tb=short", "-m", marks)
                .with("-p", "no:cacheprovider", "--basetemp=pytest", tests.resolve(file))
                .timeout(Duration.ofMinutes(LONGEST_MINUTES))
                .output();

        assertThat(report).contains(" passed").doesNotContain(" skipped");
    }

    /** Runs the user's {@code python} with these arguments. */
    public Command python(UserShell user, Object... arguments) {
        return user.bash("exec \"$0\" \"$@\"")
                .with(interpreter)
                .with(arguments)
                .env("PYTHONPATH", site)
                .env("PYTHONDONTWRITEBYTECODE", 1);
    }
}
