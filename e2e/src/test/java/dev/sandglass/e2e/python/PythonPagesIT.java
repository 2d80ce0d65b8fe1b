package dev.sandglass.e2e.python;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Python;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's Python programs. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PythonPagesIT {
    private static final String PAGE = "docs/python.md";
    private static final String GUIDE = "docs/guides/evaluate-agents.md";
    private static final String IMAGE = "python:3.13";

    private final TestCluster cluster;
    private final InstalledClient client;

    PythonPagesIT(@TempDir Path folder, TestCluster cluster) throws IOException {
        this.cluster = cluster;
        client = InstalledClient.in(folder, cluster);
    }

    @Test
    void smallerFirstProgramRuns(
            @From(page = PAGE, with = IMAGE) Example program, UserShell user, TestNamespace namespace) {
        Example smaller = program.replace(IMAGE, Images.BUSYBOX)
                .replace("python /job.py", "cat /job.py")
                .replace("hours=1", "days=10")
                .replace("warm=8", "warm=1");

        assertFirstProgramHasRun(run(smaller, user), namespace);
    }

    @Slow
    @Test
    void firstProgramRunsFromTheWheel(
            @From(page = PAGE, with = ".whl") Example install,
            @From(page = PAGE, with = IMAGE) Example program,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        Files.copy(
                client.wheel(),
                user.home().resolve("target/dist").resolve(client.wheel().getFileName()));

        assertFirstProgramHasRun(runInNewEnvironment(install, program, user), namespace);
    }

    /** The repository is a copy, so that it has what is not committed yet. */
    @Slow
    @Test
    void firstProgramRunsFromAGitUrl(
            @From(page = PAGE, with = "git+URL") Example install,
            @From(page = PAGE, with = IMAGE) Example program,
            @TempDir Path repository,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        Command.of("cp", "--recursive", "--parents", ".gitignore", "LICENSE", Python.CLIENT, repository)
                .in(cluster.project().root())
                .output();
        user.bash("git init && git add . && git -c user.name=Test -c user.email=test@localhost commit --message=Copy")
                .in(repository)
                .output();

        Example fromCopy = install.replace("URL", repository.toUri().toString());
        assertFirstProgramHasRun(runInNewEnvironment(fromCopy, program, user), namespace);
    }

    @Slow
    @Test
    void otherProgramsPrintWhatThePageSays(
            @From(page = PAGE, with = "box.exec") Example process,
            @From(page = PAGE, with = "box.fork") Example forks,
            @From(page = PAGE, with = "with Clock") Example clock,
            @From(page = PAGE, with = "import pytest") Example test,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        Disk.write(user.home().resolve("test_leap_day.py"), test.text());

        assertThat(run(process, user).lines()).containsExactly("b'42\\n'", "0");
        assertThat(run(forks, user).lines()).containsExactly("prepared in 2030", "prepared in 2040");
        assertThat(run(clock, user).lines()).containsExactly("2028-02-29", "2028-02-29");
        assertThat(client.python(user, "-m", "pytest", "--strict-markers", "test_leap_day.py")
                        .output())
                .contains("1 passed");
        assertNothingIsLeft(namespace);
    }

    @Slow
    @Test
    void guidesTasksAnswerFromThePoolsDate(
            @From(page = GUIDE, with = "pool.map") Example program,
            @From(page = GUIDE, with = "$ python evaluate.py") Example shown,
            UserShell user,
            TestNamespace namespace) {
        assertThat(run(program, user).lines())
                .containsExactlyElementsOf(shown.text().lines().skip(1).toList());
        assertNothingIsLeft(namespace);
    }

    private String run(Example program, UserShell user) {
        return client.python(user, "-c", program.text()).output();
    }

    private String runInNewEnvironment(Example install, Example program, UserShell user) throws IOException {
        try (Images images = new Images(cluster.project(), cluster.clients().tools())) {
            cluster.load(images.python());
        }
        Disk.write(
                user.home().resolve("program.py"),
                program.replace(IMAGE, Images.PYTHON).text());
        user.bash("\"$0\" -m venv venv; . venv/bin/activate; " + install.text())
                .with(client.interpreter())
                .env("PIP_CONSTRAINT", cluster.project().resolve(Python.PINS).toUri())
                .output();
        return user.bash("venv/bin/python program.py").output();
    }

    private static void assertFirstProgramHasRun(String output, TestNamespace namespace) {
        List<String> lines = output.lines().toList();
        assertThat(lines).hasSize(2).startsWith("{'offset_seconds': -2592000.0, 'pause': 'freeze'}");
        Example.assertDaysFromNow(lines.get(1), -30);
        assertNothingIsLeft(namespace);
    }

    private static void assertNothingIsLeft(TestNamespace namespace) {
        eventually("the program's resources to go")
                .untilAsserted(
                        () -> assertThat(namespace.names("sandglass,pods")).isEmpty());
    }
}
