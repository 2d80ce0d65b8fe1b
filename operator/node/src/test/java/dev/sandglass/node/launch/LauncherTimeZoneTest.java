package dev.sandglass.node.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class LauncherTimeZoneTest {
    @TempDir
    Path folder;

    private LauncherNode node;
    private Path rootfs;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
        node.plan("pod", LauncherNode.ENDED_SENTRY);
        node.scriptRunsc("shift 7\necho \"$@\" >> \"$0.calls\"\n[ $1 != create ]\n");
        Files.writeString(folder.resolve("sandboxes/pod/time-zone"), "Europe/Berlin");
        Files.writeString(folder.resolve("sandboxes/pod/time-zone-data"), "rules");
        rootfs = Files.createDirectories(folder.resolve("app/rootfs"));
    }

    private List<String> envAfterCreate(List<String> env) throws Exception {
        Path file = Files.writeString(
                folder.resolve("app/config.json"),
                "{\"process\":{\"args\":[\"TZ=arg\"],\"env\":" + Json.write(env)
                        + "},\"annotations\":{\"io.kubernetes.cri.sandbox-id\":\"pod\"}}");
        node.run("app", "create", "--pid-file", "pid", "app");
        JsonNode process = Json.tree(Files.readString(file)).get("process");
        assertThat(process.at("/args/0").asText()).isEqualTo("TZ=arg");
        return process.get("env").valueStream().map(JsonNode::asText).toList();
    }

    @Test
    void variableIsAddedOrReplacedAndOthersStayText() throws Exception {
        String decoy = "A=\\\",\"TZ=x\"]\\";

        assertThat(envAfterCreate(List.of())).containsExactly("TZ=Europe/Berlin");
        assertThat(envAfterCreate(List.of(decoy))).containsExactly(decoy, "TZ=Europe/Berlin");
        assertThat(envAfterCreate(List.of("TZ=UTC", decoy))).containsExactly("TZ=Europe/Berlin", decoy);
    }

    @Test
    void imageWithoutZoneDataGetsItAndAnotherKeepsItsOwn() throws Exception {
        Path data = rootfs.resolve("usr/share/zoneinfo/Europe/Berlin");
        envAfterCreate(List.of());
        assertThat(data).hasContent("rules");
        assertThat(Files.readSymbolicLink(rootfs.resolve("etc/localtime")))
                .hasToString("/usr/share/zoneinfo/Europe/Berlin");

        Files.writeString(data, "own");
        envAfterCreate(List.of());
        assertThat(data).hasContent("own");
    }

    @ParameterizedTest
    @ValueSource(strings = {"etc", "usr"})
    void linkInTheImageIsNotFollowed(String name) throws Exception {
        Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
        Files.createSymbolicLink(rootfs.resolve(name), elsewhere);

        envAfterCreate(List.of());

        assertThat(elsewhere).isEmptyDirectory();
        assertThat(folder.resolve("app/log.json")).content().contains("cannot set the time zone", name);
    }
}
