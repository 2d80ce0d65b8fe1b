package dev.sandglass.node.launch;

import static dev.sandglass.node.launch.LauncherNode.ENDED_SENTRY;
import static dev.sandglass.node.launch.LauncherNode.expect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import dev.sandglass.node.launch.LauncherNode.Outcome;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of a sandbox and its containers, between a scripted agent and a scripted runsc. */
@Timeout(120)
class LauncherTest {
    @TempDir
    Path folder;

    private LauncherNode node;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
    }

    private interface Agent {
        void serve(LauncherCall call) throws IOException;
    }

    private Outcome createWith(Agent agent) throws Exception {
        node.bundle("pod", "pod");
        try (ServerSocketChannel listener = node.listenAsAgent()) {
            Process create = node.start("pod", "create", "pod");
            try (SocketChannel connection = listener.accept()) {
                LauncherCall call = expect(connection, "create");
                assertThat(List.of(call.id(), call.path(), call.path()))
                        .containsExactly("pod", Path.of("/root-of-runsc"), folder.resolve("pod"));
                agent.serve(call);
            }
            return node.outcome("pod", create);
        }
    }

    @Test
    void sandboxIsCreatedOnceTheAgentHasSetItsClock() throws Exception {
        Outcome outcome = createWith(call -> {
            node.plan("pod", "");
            call.agree();
            assertThat(call.pid()).isPositive();
            call.agree();
        });

        assertThat(outcome).isEqualTo(new Outcome(0, ""));
        assertThat(node.calls()).containsExactly("create pod");
    }

    @Test
    void refusalReachesTheShimsLogWordForWordAndRunscNeverRuns() throws Exception {
        Outcome outcome = createWith(call -> call.refuse("offset \"1\\M\" is\nambiguous ±"));

        assertThat(outcome).isEqualTo(new Outcome(1, "sandglass: offset \"1\\M\" is ambiguous ±"));
        assertThat(node.calls()).isEmpty();
    }

    @Test
    void sandboxWhoseClockWasNotConfirmedIsDeleted() throws Exception {
        Outcome outcome = createWith(call -> {
            node.plan("pod", "");
            call.agree();
            call.pid();
        });

        assertThat(outcome).isEqualTo(new Outcome(1, "sandglass: the node agent stopped before it answered"));
        assertThat(node.calls()).containsExactly("create pod", "delete --force pod");
    }

    @Test
    void sandboxWithoutAClockIsNotStarted() throws Exception {
        node.bundle("pod", "pod");
        node.plan("pod", "");

        assertThat(node.run("pod", "start", "pod").loggedError()).contains("clock has not been set");
        assertThat(node.calls()).isEmpty();
    }

    @Test
    void laterCallsFollowTheirSandboxsPlanWithoutAnAgent() throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", ENDED_SENTRY);

        for (String verb : List.of("exec", "kill", "delete")) {
            assertThat(node.run("app", verb, "app").code()).isZero();
        }
        assertThat(node.calls()).containsExactly("exec app", "kill app", "delete app");
    }

    @Test
    void resizeOfAContainerSucceedsOnAnyEngine() throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", "");
        node.scriptRunsc("exit 128\n");

        assertThat(node.run("app", "update", "--resources=-", "app")).isEqualTo(new Outcome(0, ""));
    }

    @Test
    void featuresPromiseNeitherUserNamespacesNorRecursiveReadOnlyMounts() throws Exception {
        Process launcher = new ProcessBuilder(Sanitized.launcher().toString(), "features").start();
        JsonNode features = Json.tree(launcher.inputReader(UTF_8).readLine());

        assertThat(launcher.waitFor()).isZero();
        assertThat(features.at("/linux/namespaces"))
                .map(JsonNode::asText)
                .contains("network")
                .doesNotContain("user");
        assertThat(features.at("/linux/mountExtensions/idmap/enabled").asText()).isEqualTo("false");
        assertThat(features.path("mountOptions")).map(JsonNode::asText).doesNotContain("rro");
    }

    @Test
    void containerHoldsItsSandboxFromItsCreationToItsStart() throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", "sentry " + ProcessHandle.current().pid() + "\n");
        Path hold = folder.resolve("sandboxes/pod/hold.app");

        assertThat(node.run("app", "create", "--pid-file", folder + "/app/init.pid", "app"))
                .isEqualTo(new Outcome(0, ""));
        boolean held = Files.exists(hold);
        assertThat(node.run("app", "start", "app").code()).isZero();

        assertThat(held).isTrue();
        assertThat(hold).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"stand-in.sock", "init.pid"})
    void failedCreationLeavesNoHold(String blocked) throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", "sentry " + ProcessHandle.current().pid() + "\n");
        Files.createDirectory(folder.resolve("app/" + blocked));

        Outcome outcome = node.run("app", "create", "--pid-file", folder + "/app/init.pid", "app");

        assertThat(outcome.loggedError()).containsAnyOf("Address already in use", "init.pid: Is a directory");
        assertThat(folder.resolve("sandboxes/pod/hold.app")).doesNotExist();
    }

    @Test
    void deletionRemovesTheMountPointsOfACreationThatWasCutShortAndNoData() throws Exception {
        node.bundle("pod", "pod");
        node.plan("pod", "");
        Path rootfs = folder.resolve("pod/rootfs");
        Files.createDirectories(rootfs.resolve("dev/shm"));
        Files.createFile(Files.createDirectory(rootfs.resolve("etc")).resolve("resolv.conf"));
        Path data = Files.writeString(rootfs.resolve("data"), "kept");

        assertThat(node.run("pod", "delete", "--force", "pod").code()).isZero();

        assertThat(FileTree.list(rootfs)).containsExactly(data);
    }

    @Test
    void containerOfAnUnknownSandboxCanBeDeletedAndNothingElse() throws Exception {
        node.bundle("app", "pod");

        assertThat(node.run("app", "delete", "app").code()).isZero();
        assertThat(node.run("app", "kill", "app", "9").loggedError()).endsWith("does not exist");
    }

    @Test
    void mountPointsInABareRootfsGoEvenIfTheDeleteIsKilled() throws Exception {
        node.bundle("pod", "pod");
        node.plan("pod", ENDED_SENTRY);
        node.scriptRunsc("kill -KILL $PPID\n");
        Path rootfs = folder.resolve("pod/rootfs");
        Files.createDirectories(rootfs.resolve("proc"));

        assertThat(node.run("pod", "delete", "--force", "pod").code()).isEqualTo(137);

        assertThat(rootfs).isEmptyDirectory();
    }
}
