package dev.sandglass.node.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher makes of a container's config.json before runsc reads it. */
@Timeout(120)
class LauncherMountsTest {
    private static final String WRITABLE = "{'path':'rootfs'}";
    private static final String SHM = "{'destination':'/dev/shm','type':'bind','source':'%s','options':['rbind','rw']}";
    private static final String PODS_SHM = SHM.formatted("/run/sandboxes/pod/shm");

    @TempDir
    Path folder;

    private LauncherNode node;
    private Path tmp;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
        node.plan("pod", LauncherNode.ENDED_SENTRY);
        node.scriptRunsc("shift 7\necho \"$@\" >> \"$0.calls\"\n[ $1 != create ]\n");
        tmp = Files.createDirectories(folder.resolve("app/rootfs")).resolve("tmp");
    }

    private JsonNode mountsAfterCreate(String root, String mounts, String resources) throws Exception {
        String decoy = Json.write(",\"mounts\":[{\"destination\":\"/tmp\"}],\"quota\":7");
        String config = ("{'process':{'env':[%s]},'root':" + root + ",'mounts':[" + mounts
                        + "],'annotations':{'io.kubernetes.cri.sandbox-id':'pod'},'linux':{'resources':{" + resources
                        + "}}}")
                .replace('\'', '"')
                .formatted(decoy);
        Path file = Files.writeString(folder.resolve("app/config.json"), config);
        node.run("app", "create", "--pid-file", "pid", "app");
        JsonNode edited = Json.tree(Files.readString(file));
        assertThat(edited.get("process")).isEqualTo(Json.tree(config).get("process"));
        return edited.get("mounts");
    }

    private static int modeOf(Path path) throws IOException {
        return (int) Files.getAttribute(path, "unix:mode") & 07777;
    }

    @Test
    void imageWithoutATmpGetsOneThatIsOpenToAll() throws Exception {
        JsonNode mounts = mountsAfterCreate(WRITABLE, PODS_SHM, "");

        assertThat(mounts.findValuesAsText("destination")).containsExactly("/tmp", "/dev/shm");
        assertThat(modeOf(tmp)).isEqualTo(01777);
        assertThat(node.calls()).singleElement().asString().startsWith("create");
    }

    @Test
    void linkInPlaceOfTmpIsNotFollowed() throws Exception {
        Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
        int before = modeOf(elsewhere);
        Files.createSymbolicLink(tmp, elsewhere);

        mountsAfterCreate(WRITABLE, PODS_SHM, "");

        assertThat(modeOf(elsewhere)).isEqualTo(before);
    }

    @Test
    void volumeOnTmpAndAReadOnlyRootAreLeftAlone() throws Exception {
        assertThat(mountsAfterCreate(WRITABLE, "{'destination':'/tmp','type':'bind'}", ""))
                .hasSize(1);
        assertThat(mountsAfterCreate("{'path':'rootfs','readonly':true}", PODS_SHM, ""))
                .hasSize(1);
        assertThat(tmp).doesNotExist();
    }

    @Test
    void onlyThePodsOwnShmMovesIntoTheGuestAndOnlyIfTheAgentHasSaidSo() throws Exception {
        assertThat(mountsAfterCreate(WRITABLE, PODS_SHM, "").at("/1/type").asText())
                .isEqualTo("bind");
        Files.createFile(folder.resolve("sandboxes/pod/own-shm"));

        assertThat(mountsAfterCreate(WRITABLE, SHM.formatted("/pods/volumes/shm"), "")
                        .at("/1/type")
                        .asText())
                .isEqualTo("bind");
        assertThat(mountsAfterCreate(WRITABLE, PODS_SHM, "").get(1).toString().replace('"', '\''))
                .isEqualTo(
                        "{'destination':'/dev/shm','type':'tmpfs','source':'/run/sandboxes/pod/shm','options':['rw']}");
    }

    @Test
    void containerWithoutLimitsDoesNotInheritThoseOfTheOneBefore() throws Exception {
        mountsAfterCreate(
                WRITABLE, PODS_SHM, "'memory':{'limit':1048576},'cpu':{'shares':2,'quota':500,'period':1000}");
        assertThat(node.calls())
                .contains(
                        "write-control pod memory / memory.limit_in_bytes 1048576",
                        "write-control pod cpu / cpu.cfs_quota_us 500",
                        "write-control pod cpu / cpu.cfs_period_us 1000");

        mountsAfterCreate(WRITABLE, PODS_SHM, "'memory':{},'cpu':{'shares':2}");
        assertThat(node.calls())
                .contains(
                        "write-control pod memory / memory.limit_in_bytes " + Long.MAX_VALUE,
                        "write-control pod cpu / cpu.cfs_quota_us -1");
    }
}
