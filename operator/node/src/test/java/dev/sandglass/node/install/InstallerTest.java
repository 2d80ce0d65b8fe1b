package dev.sandglass.node.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.Host;
import dev.sandglass.node.host.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstallerTest {
    private static final Path LAUNCHER = Path.of("/var/lib/sandglass/bin/sandglass-launcher");
    private static final String V2 = "/plugins/io.containerd.grpc.v1.cri/containerd/runtimes";
    private static final String K3S = "var/lib/rancher/k3s/agent/etc/containerd/";
    private static final String USUAL = """
            # kept by hand
            version = 2
            [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
              runtime_type = "io.containerd.runc.v2"
            """;

    @TempDir
    Path root;

    private Path config;
    private final FakeContainerd containerd = new FakeContainerd();

    /** Serves the handler if the file named it at its last restart. */
    private final class FakeContainerd implements Containerd {
        final List<Distribution> restarts = new ArrayList<>();
        boolean systemdCgroup;
        boolean diesOnHandler;
        boolean hasHandler;

        @Override
        public RunningConfig runningConfig(Distribution distribution) throws IOException {
            if (hasHandler && diesOnHandler) {
                throw new IOException("connection refused");
            }
            String handler = """
                    , "sandglass": {"runtimeType": "io.containerd.runc.v2", "PodAnnotations": ["sandglass.dev/*"],
                                    "options": {"BinaryName": "%s", "SystemdCgroup": %s}}""".formatted(LAUNCHER, systemdCgroup);
            return new RunningConfig(Json.tree("""
                    {"containerd": {"defaultRuntimeName": "runc", "runtimes": {"runc": {"options": {"SystemdCgroup": %s}}%s}}}
                    """.formatted(systemdCgroup, hasHandler ? handler : "")));
        }

        @Override
        public void restart(Distribution distribution) throws IOException {
            restarts.add(distribution);
            Path file = root.resolve(distribution.editable().toString().substring(1));
            hasHandler = FileTree.readIfPresent(file).orElse("").contains("runtimes.sandglass");
        }
    }

    @BeforeEach
    void createNode() throws IOException {
        config = Files.createDirectories(root.resolve("etc/containerd")).resolve("config.toml");
    }

    private Installer installer() {
        return new Installer(new Host(root, List.of()), containerd, null, LAUNCHER, Duration.ZERO);
    }

    private JsonNode installed() throws IOException {
        installer().install();
        return ConfigText.parse(Files.readString(config));
    }

    @Test
    void handlerIsAddedOnceAndTheRestOfTheFileStaysAsWritten() throws IOException {
        Files.setPosixFilePermissions(Files.writeString(config, USUAL), PosixFilePermissions.fromString("rw-------"));
        containerd.systemdCgroup = true;
        Files.createFile(Files.createDirectories(root.resolve("sys/fs/cgroup")).resolve("cgroup.controllers"));

        JsonNode handler = installed().at(V2 + "/sandglass");
        String first = Files.readString(config);
        installer().install();

        assertThat(handler.at("/options/BinaryName").asText()).isEqualTo(LAUNCHER.toString());
        assertThat(handler.at("/options/SystemdCgroup").asBoolean()).isTrue();
        assertThat(first).startsWith(USUAL);
        assertThat(config).hasContent(first);
        assertThat(Files.getPosixFilePermissions(config)).hasSize(2);
        assertThat(containerd.restarts).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'' | io.containerd.grpc.v1.cri",
                "# only a comment | io.containerd.grpc.v1.cri",
                "oom_score = 0 | cri",
                "version = 2 | io.containerd.grpc.v1.cri",
                "version = 3 | io.containerd.cri.v1.runtime"
            })
    void eachVersionGetsItsOwnTableAndKeepsRunc(String text, String plugin) throws IOException {
        Files.writeString(config, text);

        assertThat(installed().at("/plugins/" + plugin + "/containerd/runtimes").fieldNames())
                .toIterable()
                .containsExactly("runc", "sandglass");
    }

    @Test
    void agentThatDiedBeforeTheRestartIsFollowedByOneThatMakesIt() throws IOException {
        Files.writeString(config, ConfigText.withHandler(USUAL, new Handler(LAUNCHER, false)));

        installer().install();

        assertThat(containerd.restarts).hasSize(1);
    }

    @Test
    void handlerThatTheAdministratorWroteIsLeftAlone() throws IOException {
        String own = ConfigText.withHandler(USUAL, new Handler(LAUNCHER, false)).replaceAll("# (BEGIN|END).*\n", "");
        Files.writeString(config, own);
        containerd.hasHandler = true;

        installer().install();

        assertThat(config).hasContent(own);
        assertThat(containerd.restarts).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void configurationThatDoesNotLoadIsTakenBackAndNotTriedAgain(boolean hadFile) throws IOException {
        if (hadFile) {
            Files.writeString(config, USUAL);
        }
        containerd.diesOnHandler = true;
        Installer installer = installer();

        for (int round = 0; round < 3; round++) {
            assertThatThrownBy(installer::install)
                    .hasMessageContainingAll("connection refused", "The old configuration is back");
        }

        assertThat(FileTree.readIfPresent(config)).isEqualTo(hadFile ? Optional.of(USUAL) : Optional.empty());
        assertThat(containerd.restarts).hasSize(2);
    }

    @Test
    void nodeOnWhichPodLimitsWouldNotHoldIsRefusedUntouched() {
        containerd.systemdCgroup = true;

        assertThatThrownBy(installer()::install).hasMessageContaining("cgroup v1 with the systemd driver");
        assertThat(config).doesNotExist();
    }

    @Test
    void k3sTemplateThatHasTheHandlerGetsNoSecondOne() {
        String own = ConfigText.templateWithHandler("", 2, new Handler(LAUNCHER, false))
                .replaceAll("# (BEGIN|END).*\n", "");

        assertThat(ConfigText.templateWithHandler(own, 2, new Handler(LAUNCHER, false)))
                .isEqualTo(own);
    }

    @Test
    void fileThatIsNotTomlIsRefusedUntouched() throws IOException {
        Files.writeString(config, "[plugins");

        assertThatThrownBy(installer()::install).hasMessageContaining("not valid TOML");
        assertThat(config).hasContent("[plugins");
        assertThat(containerd.restarts).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2, config.toml.tmpl, io.containerd.grpc.v1.cri", "3, config-v3.toml.tmpl, io.containerd.cri.v1.runtime"
    })
    void k3sGetsATemplateOnTopOfItsBase(int version, String template, String plugin) throws IOException {
        Files.writeString(Files.createDirectories(root.resolve(K3S)).resolve("config.toml"), "version = " + version);

        installer().install();

        assertThat(root.resolve(K3S + template))
                .content()
                .startsWith("{{ template \"base\" . }}\n")
                .contains("[plugins.\"" + plugin + "\".containerd.runtimes.sandglass]")
                .doesNotContain("runtimes.runc");
        assertThat(config).doesNotExist();
        assertThat(containerd.restarts).singleElement().satisfies(k3s -> {
            assertThat(k3s.units()).containsExactly("k3s", "k3s-agent");
            assertThat(k3s.socket()).isEqualTo(Path.of("/run/k3s/containerd/containerd.sock"));
        });
    }

    @Test
    void k3sTemplateOfTheAdministratorIsExtendedEvenUnderItsOlderName() throws IOException {
        Files.writeString(Files.createDirectories(root.resolve(K3S)).resolve("config.toml"), "version = 3");
        Path own = Files.writeString(root.resolve(K3S + "config.toml.tmpl"), "{{ template \"base\" . }}\n[mine]");

        installer().install();

        assertThat(own).content().startsWith("{{ template \"base\" . }}\n[mine]\n# BEGIN sandglass");
        assertThat(root.resolve(K3S + "config-v3.toml.tmpl")).doesNotExist();
    }
}
