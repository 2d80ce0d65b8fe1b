package dev.sandglass.node.launch;

import static dev.sandglass.node.launch.LauncherNode.ENDED_SENTRY;
import static dev.sandglass.node.launch.LauncherNode.expect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sandglass.node.launch.LauncherNode.Outcome;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher's part in starting a pod from a snapshot. */
@Timeout(120)
class LauncherRestoreTest {
    @TempDir
    Path folder;

    private LauncherNode node;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
    }

    @Test
    void sandboxIsRestoredInPlaceOfItsStartAndTakesNoCommandUntilAllContainersAreBack() throws Exception {
        node.bundle("pod", "pod");
        node.bundle("app", "pod");
        node.plan("pod", ENDED_SENTRY + "checkpoint /saved\ncheckpoint-size 2\n");

        assertThat(node.run("pod", "start", "pod").code()).isZero();

        assertThat(node.run("app", "exec", "app").loggedError()).contains("still being restored");
        assertThat(node.calls())
                .containsExactly("restore --detach --bundle " + folder + "/pod --image-path /saved pod");
        Files.createFile(folder.resolve("sandboxes/pod/restored.app"));
        assertThat(node.run("app", "exec", "app").code()).isZero();
    }

    /** Whatever containerd does first after its return. It may also say nothing of the container that it gave up. */
    @ParameterizedTest
    @CsvSource({
        "app, kill --all app 9",
        "app, delete --force app",
        "pod, kill pod 9",
        "pod, delete --force pod",
        "next,"
    })
    void memoryWhoseStartContainerdNeverSawIsGivenUpAndNotReplacedByTheBareImage(String id, String call)
            throws Exception {
        node.bundle(id, "pod");
        node.bundle("app", "pod");
        node.plan("pod", ENDED_SENTRY + "checkpoint /saved\ncheckpoint-size 2\n");
        Files.createFile(folder.resolve("sandboxes/pod/restored.pod"));
        node.scriptRunsc("""
                shift 7; echo $1 >> "$0.calls"
                while [ $1 = restore ] && [ ! -e "$0.go" ]; do sleep 0.05; done
                """);
        assertThat(node.run("app", "create", "--pid-file", folder + "/pid", "app")
                        .code())
                .isZero();

        Process start = node.start("app", "start", "app");
        await().atMost(Duration.ofMinutes(1)).until(() -> node.calls().contains("restore"));
        start.destroyForcibly().waitFor();
        Files.createFile(folder.resolve("runsc.go"));
        await().atMost(Duration.ofMinutes(1)).until(() -> node.calls().contains("wait"));

        if (call == null) {
            node.run(id, "create", "--pid-file", folder + "/pid", id);
            assertThat(node.run(id, "start", id).loggedError()).contains("cut short");
        } else {
            assertThat(node.run(id, call.split(" ")).code()).isZero();
        }

        assertThat(folder.resolve("sandboxes/pod/restore-interrupted")).exists();
        assertThat(folder.resolve("sandboxes/pod/restored.app")).doesNotExist();
        assertThat(node.calls()).containsOnlyOnce("restore").doesNotContain("start");
    }

    @Test
    void containersAreRestoredInTurnAndOneThatNeverStartedMayBeDeletedBetweenThem() throws Exception {
        node.plan("pod", ENDED_SENTRY + "checkpoint /saved\ncheckpoint-size 3\n");
        Files.createFile(folder.resolve("sandboxes/pod/restored.pod"));
        node.bundle("unborn", "pod");

        for (String id : List.of("first", "second")) {
            node.bundle(id, "pod");
            node.run("unborn", "delete", "--force", "unborn");
            node.run(id, "create", "--pid-file", folder + "/pid", id);
            assertThat(node.run(id, "start", id)).isEqualTo(new Outcome(0, ""));
        }
        node.run("first", "delete", "first");

        assertThat(folder.resolve("sandboxes/pod/restored.second")).exists();
        assertThat(folder.resolve("sandboxes/pod/restore-interrupted")).doesNotExist();
    }

    @Test
    void signalBeforeTheEndOfAStartIsNotedForTheAgent() throws Exception {
        node.bundle("starting", "pod");
        node.bundle("running", "pod");
        node.plan("pod", ENDED_SENTRY + "restores-files true\n");
        Files.createFile(folder.resolve("sandboxes/pod/hold.starting"));

        for (String id : List.of("starting", "running")) {
            assertThat(node.run(id, "kill", "--all", id, "9").code()).isZero();
        }

        assertThat(folder.resolve("sandboxes/pod/signalled.starting")).exists();
        assertThat(folder.resolve("sandboxes/pod/signalled.running")).doesNotExist();
    }

    @Test
    void slowFilesOutlastTheStartAndHoldBackCommands() throws Exception {
        try (ServerSocketChannel listener = node.listenAsAgent()) {
            createContainerForFiles(listener);

            Process started = node.start("app", "start", "app");
            try (SocketChannel connection = listener.accept()) {
                LauncherCall fill = expect(connection, "fill");
                assertThat(node.outcome("app", started)).isEqualTo(new Outcome(0, ""));
                assertThat(node.run("app", "exec", "app").loggedError()).contains("still being restored");
                fill.agree();
            }
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> node.calls().contains("wait app"));
        assertThat(node.run("app", "exec", "app").code()).isZero();
    }

    @Test
    void nextAgentIsAskedForTheFilesHoweverLongTheLastHadBeenAtThem() throws Exception {
        node.haveNoPatienceWithTheAgent();
        try (ServerSocketChannel listener = node.listenAsAgent()) {
            createContainerForFiles(listener);

            Process started = node.start("app", "start", "app");
            try (SocketChannel dying = listener.accept()) {
                expect(dying, "fill");
                assertThat(node.outcome("app", started)).isEqualTo(new Outcome(0, ""));
            }
            try (SocketChannel next = listener.accept()) {
                expect(next, "fill").agree();
            }
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> node.calls().contains("wait app"));
    }

    @Test
    void agentsEditOfTheConfigSurvivesTheLaunchersOwn() throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", ENDED_SENTRY + "restores-files true\n");
        node.scriptRunsc("exit 1\n");
        Path config = folder.resolve("app/config.json");
        String edited = Files.readString(config).replace("\"env\"", "\"args\":[\"gate\"],\"env\"");

        try (ServerSocketChannel listener = node.listenAsAgent()) {
            Process create = node.start("app", "create", "--pid-file", folder + "/pid", "app");
            try (SocketChannel connection = listener.accept()) {
                LauncherCall prepare = expect(connection, "prepare");
                Files.writeString(config, edited);
                prepare.agree();
            }
            assertThat(node.outcome("app", create)).isEqualTo(new Outcome(1, ""));
        }

        assertThat(config).content().contains("gate").isEqualTo(edited);
    }

    private void createContainerForFiles(ServerSocketChannel listener) throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", ENDED_SENTRY + "restores-files true\n");
        Process create = node.start("app", "create", "--pid-file", folder + "/pid", "app");
        try (SocketChannel connection = listener.accept()) {
            expect(connection, "prepare").agree();
        }
        assertThat(node.outcome("app", create)).isEqualTo(new Outcome(0, ""));
    }

    @Test
    void failedRestoreLeavesRunscsWordsForAnAgentThatIsAway() throws Exception {
        node.bundle("pod", "pod");
        node.plan("pod", ENDED_SENTRY + "checkpoint /saved\ncheckpoint-size 2\n");
        node.scriptRunsc("echo '{\"msg\": \"no such mount\"}' > \"$5\"\nexit 1\n");

        assertThat(node.run("pod", "start", "pod")).isEqualTo(new Outcome(1, "no such mount"));

        assertThat(folder.resolve("sandboxes/pod/restore-error")).content().contains("no such mount");
        assertThat(folder.resolve("sandboxes/pod/restored.pod")).doesNotExist();

        node.bundle("app", "pod");
        node.run("app", "kill", "app", "9");
        assertThat(folder.resolve("sandboxes/pod/restore-interrupted"))
                .as("a second cause")
                .doesNotExist();
    }
}
