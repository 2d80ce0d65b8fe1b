package dev.sandglass.e2e.install;

import static dev.sandglass.e2e.install.Shape.CONFIG;
import static dev.sandglass.e2e.install.Shape.DROP_INS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.devtool.cluster.Units;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.node.install.Installer;
import dev.sandglass.node.install.RestartTurns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The agent's installer, among each distribution's files, with a real containerd as the judge. */
@AlsoOnOldStack
@Lengthy
class InstallerIT {
    private static final Stack STACK = TestCluster.stack();
    private static final String USUAL = Shape.usual(STACK);
    private static final String K3S = "/var/lib/rancher/k3s/agent/etc/containerd/";
    private static final String DIES_ON_THE_HANDLER = "! grep -qs sandglass " + CONFIG + " || exit 1\nexec containerd";

    @TempDir
    Path root;

    @BeforeAll
    static void needsWhatTheLocalClusterNeeds() {
        assumeTrue(List.of("local", "up").contains(System.getProperty("sandglass.cluster", "local")));
    }

    static List<Shape> shapes() {
        return Shape.all(STACK);
    }

    private ContainerdBox boot(Map<String, String> files) throws IOException {
        return new ContainerdBox(root, STACK, Shape.standard("", files, CONFIG));
    }

    private ContainerdBox bootWithStart(String start) throws IOException {
        return new ContainerdBox(
                root,
                STACK,
                new Shape("", "containerd", "/run/containerd/containerd.sock", Map.of(CONFIG, USUAL), start, CONFIG));
    }

    private ContainerdBox bootK3s(String unit) throws IOException {
        return new ContainerdBox(root, STACK, Shape.k3s("", unit, K3S, USUAL, Map.of(), ""));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void handlerIsLoadedAfterOneRestartAndTheFilesAreAsBeforeAfterAnUninstall(Shape shape) throws IOException {
        try (ContainerdBox box = new ContainerdBox(root, STACK, shape)) {
            Map<String, String> before = box.configuration();
            assertThat(box.loadedTheHandler()).isFalse();

            box.newAgent().install();
            Map<String, String> installed = box.configuration();
            box.newAgent().install();

            assertThat(box.loadedTheHandler()).isTrue();
            assertThat(box.starts()).isEqualTo(2);
            assertThat(installed.get(shape.home()))
                    .startsWith(before.getOrDefault(shape.home(), ""))
                    .contains("runtimes.sandglass");
            assertThat(box.configuration()).isEqualTo(installed);
            assertThat(box.turns).hasSize(List.of("k3s", "rke2-server").contains(shape.unit()) ? 2 : 0);

            box.newAgent().uninstall();

            assertThat(box.configuration()).isEqualTo(before);
        }
    }

    @Test
    void fileThatIsWrittenAnewGetsTheHandlerAgainAndKeepsItsMode() throws IOException {
        try (ContainerdBox box = boot(Map.of(CONFIG, USUAL))) {
            Installer agent = box.newAgent();
            agent.install();

            Files.setPosixFilePermissions(
                    Files.writeString(box.file(CONFIG), USUAL), PosixFilePermissions.fromString("rw-------"));
            agent.install();

            assertThat(box.file(CONFIG)).content().contains("runtimes.sandglass");
            assertThat(Files.getPosixFilePermissions(box.file(CONFIG))).hasSize(2);
            assertThat(box.starts()).isEqualTo(2);

            Files.writeString(box.file(CONFIG), USUAL);
            box.restart();
            agent.install();

            assertThat(box.loadedTheHandler()).isTrue();
        }
    }

    @Test
    void templateThatIsWrittenAnewGetsTheHandlerAgainBeforeTheNextStart() throws IOException {
        try (ContainerdBox box = bootK3s("k3s")) {
            Installer agent = box.newAgent();
            agent.install();

            box.sh("cd %s; echo '{{ template \"base\" . }}' | tee *.tmpl".formatted(K3S));
            agent.install();
            assertThat(box.starts()).isEqualTo(2);

            box.restart();
            assertThat(box.loadedTheHandler()).isTrue();
        }
    }

    @Test
    void unitThatRunsAnotherContainerdIsNotRestarted() throws IOException {
        new Units(root).add("containerd", "echo >>/var/others\nexec sleep infinity");
        var shape = new Shape(
                "", "snap", "/run/containerd/containerd.sock", Map.of(CONFIG, USUAL), "exec containerd", CONFIG);
        try (ContainerdBox box = new ContainerdBox(root, STACK, shape)) {
            box.sh("systemctl start containerd");

            assertThatThrownBy(box.newAgent()::install).hasMessageContaining("no systemd unit named containerd runs");

            assertThat(box.file("/var/others")).hasSize(1);
        }
    }

    @Test
    void configurationWithWhichContainerdLosesARuntimeIsTakenBack() throws IOException {
        try (ContainerdBox box = bootWithStart("""
                cp %1$s /run/real.toml
                ! grep -q sandglass %1$s || sed -i s/main/other/ /run/real.toml
                unshare --mount sh -c 'mount -n --bind /run/real.toml %1$s; exec containerd' &
                trap 'kill $!; wait' TERM
                wait""".formatted(CONFIG))) {
            assertThatThrownBy(box.newAgent()::install)
                    .hasMessageContainingAll("lost another runtime", "The old configuration is back");

            assertThat(box.file(CONFIG)).hasContent(USUAL);
        }
    }

    @Test
    void handlerOfTheAdministratorInADropInNeedsNoWriteAndOutlastsAnUninstall() throws IOException {
        try (ContainerdBox box = boot(Map.of(CONFIG, USUAL))) {
            box.newAgent().install();
            String own = Files.readString(box.file(CONFIG)).replaceAll("# (BEGIN|END).*\n", "");
            Disk.write(box.file(DROP_INS + "own.toml"), own);
            Disk.write(box.file(CONFIG), "imports = ['" + DROP_INS + "*.toml']\n" + USUAL);
            box.sh("mount -n -o remount,bind,ro /etc");
            box.restart();
            Map<String, String> before = box.configuration();

            box.newAgent().install();
            box.newAgent().uninstall();

            assertThat(box.configuration()).isEqualTo(before);
            assertThat(box.starts()).isEqualTo(3);
        }
    }

    @Test
    void handlerAsTheManualShowsItNeedsNoWrite(@From(page = "docs/nodes.md", with = "BinaryName") Example tables)
            throws IOException {
        String own = USUAL
                + tables.replace("SystemdCgroup = true", "SystemdCgroup = false")
                        .text();
        if (STACK == Stack.OLD) {
            own = own.replace("io.containerd.cri.v1.runtime", "io.containerd.grpc.v1.cri");
        }
        try (ContainerdBox box = boot(Map.of(CONFIG, own))) {
            box.newAgent().install();

            assertThat(box.configuration()).isEqualTo(Map.of(CONFIG, own));
            assertThat(box.starts()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "mount -n -o remount,bind,ro /etc | /etc/containerd/config.toml is read-only",
                "echo '[plugins' >>config.toml | not valid TOML",
                "sed -i 's/^version.*/&\\noom_score = \"high\"/' config.toml | containerd cannot read",
                "grep -A1 runtimes.main config.toml >own; sed s/main/sandglass/ own >>config.toml | the agent did not write"
            })
    void nodeWhoseFileCannotTakeTheHandlerIsRefusedUntouched(String change, String cause) throws IOException {
        try (ContainerdBox box = boot(Map.of(CONFIG, USUAL))) {
            box.sh("cd /etc/containerd; " + change);
            Map<String, String> before = box.configuration();

            assertThatThrownBy(box.newAgent()::install).hasMessageContaining(cause);

            assertThat(box.configuration()).isEqualTo(before);
            assertThat(box.starts()).isEqualTo(1);
        }
    }

    @Test
    void systemdDriverIsFollowedOnCgroupV2AndRefusedOnV1() throws IOException {
        String options = USUAL.lines()
                .filter(line -> line.contains("runtimes.main"))
                .findFirst()
                .orElseThrow()
                .replace("main]", "main.options]\nSystemdCgroup = true\n");
        try (ContainerdBox box = boot(Map.of(CONFIG, USUAL + options))) {
            assertThatThrownBy(box.newAgent()::install).hasMessageContaining("cgroup v1 with the systemd driver");
            assertThat(box.file(CONFIG)).hasContent(USUAL + options);

            box.sh("touch /sys/fs/cgroup/cgroup.controllers");
            box.newAgent().install();

            assertThat(box.file(CONFIG)).content().contains("  SystemdCgroup = true\n# END sandglass");
        }
    }

    @Test
    void anotherDataFolderIsRefusedUntilAnUninstall() throws IOException {
        try (ContainerdBox box = boot(Map.of(CONFIG, USUAL))) {
            box.newAgent().install();
            Installer moved = box.newAgent(Path.of("/var/other/sandglass"), Eventually.PATIENCE);

            assertThatThrownBy(moved::install).hasMessageContaining("set agent.dataDir back");

            box.newAgent().uninstall();
            moved.install();
            assertThat(box.file(CONFIG)).content().contains("/var/other/sandglass/bin");
        }
    }

    @Test
    void configurationWithWhichContainerdDiesIsTakenBackAndNotTriedAgain() throws IOException {
        try (ContainerdBox box = bootWithStart(DIES_ON_THE_HANDLER.replace("exit 1", "{ sleep 2; exit 1; }"))) {
            Map<String, String> before = box.configuration();
            Installer agent = box.newAgent();

            assertThatThrownBy(agent::install).hasMessageContaining("The old configuration is back");
            int starts = box.starts();
            assertThatThrownBy(agent::install).hasMessageContaining("The old configuration is back");

            assertThat(box.configuration()).isEqualTo(before);
            assertThat(box.starts()).isEqualTo(starts);
        }
    }

    @Test
    void timerBringsContainerdBackAfterAnAgentThatDiedInItsRestart() throws IOException {
        try (ContainerdBox box = bootWithStart(DIES_ON_THE_HANDLER)) {
            // What the node holds at the moment of the restart is all that a killed agent would leave.
            Disk.writeProgram(box.file("/usr/local/bin/systemd-run"), "#!/bin/sh\nshift 3; echo \"$@\" >/var/timer\n");
            Disk.writeProgram(box.file("/usr/local/sbin/systemctl"), """
                    #!/bin/sh
                    [ "$1" != restart ] || [ -e /var/left.tar ] || tar -cPf /var/left.tar /etc/containerd /var/timer %s
                    [ "$1" = restart ] || exec /usr/local/bin/systemctl "$@"
                    """.formatted(ContainerdBox.DATA));
            box.sh("mkdir -p /run/systemd/system");
            assertThatThrownBy(box.newAgent(ContainerdBox.DATA, Duration.ZERO)::install)
                    .hasMessageContaining("did not load");
            box.sh("rm /usr/local/sbin/systemctl; tar -xPf /var/left.tar; kill $(cat /run/units/containerd.pid)");
            Eventually.eventually("containerd to keep dying").until(() -> box.starts() > 2);

            box.sh(Files.readString(box.file("/var/timer")));

            assertThat(box.file(CONFIG)).hasContent(USUAL);
            assertThat(box.sh("ctr version")).contains("Server:");
        }
    }

    @Test
    void serverWaitsForItsTurnBeforeItChangesAnything() throws IOException {
        try (ContainerdBox box = bootK3s("k3s")) {
            Map<String, String> before = box.configuration();
            Installer agent = box.newAgent();
            box.giveTurnTo("server-2");

            assertThatThrownBy(agent::install)
                    .isInstanceOf(RestartTurns.WaitingException.class)
                    .hasMessageContaining("server-2");
            assertThat(box.configuration()).isEqualTo(before);

            box.giveTurnTo("");
            agent.install();
            assertThat(box.loadedTheHandler()).isTrue();
        }
    }

    @Test
    void k3dGetsItsTemplateAndWaitsForTheUsersRestart() throws IOException {
        try (ContainerdBox box = bootK3s("entrypoint")) {
            Installer agent = box.newAgent();

            assertThatThrownBy(agent::install).hasMessageContainingAll(".toml.tmpl", "k3d cluster stop");
            assertThat(box.starts()).isEqualTo(1);

            box.restart();
            agent.install();
            assertThat(box.loadedTheHandler()).isTrue();
        }
    }
}
