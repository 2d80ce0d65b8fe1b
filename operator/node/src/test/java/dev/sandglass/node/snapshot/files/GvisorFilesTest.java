package dev.sandglass.node.snapshot.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sandglass.node.process.NativePrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Filesystem snapshots in real guests, of the runsc that {@code -Dsandglass.runsc=PATH} names. */
@EnabledIfSystemProperty(named = "sandglass.runsc", matches = ".+")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(600)
class GvisorFilesTest {
    private static final long LIMIT = 1L << 30;
    private static final List<String> VOLUME = List.of("/volume");

    private Path folder;
    private FileSnapshots snapshots;
    private GvisorPod pod;

    @BeforeAll
    void startSandbox(@TempDir Path temporary) throws IOException {
        folder = temporary;
        snapshots = new FileSnapshots(TestImage.HOST, NativePrograms.installIn(folder.resolve("programs")));
        pod = new GvisorPod(System.getProperty("sandglass.runsc"), folder, TestImage.create(folder.resolve("image")));
    }

    @AfterAll
    void removeSandbox() throws IOException {
        pod.close();
    }

    private GuestContainer started(String id, boolean readOnly, List<String> volumes) throws IOException {
        GuestContainer container = pod.define(id, "tree", readOnly, volumes);
        pod.start(container);
        return container;
    }

    private Path capture(GuestContainer container) throws IOException {
        Path archive = folder.resolve(container.id() + ".files");
        pod.run("kill", "--all", container.id(), "STOP");
        snapshots.capture(container, archive, LIMIT, () -> {});
        pod.run("kill", "--all", container.id(), "CONT");
        return archive;
    }

    private GuestContainer restore(Path archive, GuestContainer container) throws IOException {
        snapshots.prepareRestore(container);
        pod.start(container);
        snapshots.restore(container, archive);
        return container;
    }

    private String describe(GuestContainer container) throws IOException {
        return pod.tree(container, "describe", "/work", "/tmp");
    }

    @Test
    void everyKindOfChangeSurvivesTwoGenerations() throws IOException {
        GuestContainer source = started("source", false, VOLUME);
        pod.tree(source, "change", "/work");
        pod.tree(source, "write", "/tmp/note", "0", "kept");
        pod.tree(source, "write", "/volume/note", "0", "not kept");
        Path archive = capture(source);
        assertThat(Files.size(archive)).isLessThan(TestImage.UNCHANGED_BYTES / 10);

        GuestContainer child = restore(archive, pod.define("daughter", "tree", false, VOLUME));
        assertThat(describe(child))
                .isEqualTo(describe(source))
                .contains("set-id-too mode=106755 owner=12:34 mtime=4102444800.123456789 links=2")
                .contains("user.bytes=00ff", "301 bottom-too", "1 note");
        assertThat(child.bundle().resolve("volumes/volume")).isEmptyDirectory();
        assertThat(pod.tree(child, "describe", "/etc/hosts")).contains("size=" + "daughter".length());
        assertThat(child.bundle().resolve("rootfs/work/deleted")).exists();

        pod.tree(child, "move", "/work/arrived", "/work/moved");
        GuestContainer grandchild = restore(capture(child), pod.define("grandchild", "tree", false, VOLUME));
        assertThat(describe(grandchild)).isEqualTo(describe(child));
    }

    @Test
    void commandIsFoundAmongTheRestoredFiles() throws IOException {
        GuestContainer source = started("installer", false, VOLUME);
        pod.tree(source, "move", "/bin/tree", "/work/installed");
        Path archive = capture(source);

        GuestContainer found = restore(archive, pod.define("found", "installed", false, VOLUME));
        await().atMost(TestImage.TIMEOUT)
                .untilAsserted(() -> assertThat(pod.log(found)).isEqualTo("started uid=1000 cwd=/work blocked=0"));

        GuestContainer missing = restore(archive, pod.define("missing", "tree", false, VOLUME));
        assertThat(pod.run("wait", missing.id())).containsPattern("exitStatus\": ?127");
        assertThat(pod.log(missing)).contains("cannot run tree in the restored files: No such file");
    }

    @Test
    void readOnlyRootKeepsItsTmp() throws IOException {
        GuestContainer source = started("read-only", true, VOLUME);
        pod.tree(source, "write", "/tmp/note", "0", "kept");
        GuestContainer child = restore(capture(source), pod.define("child-of-read-only", "tree", true, VOLUME));
        assertThat(describe(child)).isEqualTo(describe(source)).contains("1 note");
    }

    @Test
    void mountsOfTheNewPodAreLeftAlone() throws IOException {
        GuestContainer source = started("unmounted", false, VOLUME);
        pod.tree(source, "change", "/work");
        pod.tree(source, "write", "/tmp/note", "0", "kept");
        List<String> volumes = List.of("/tmp", "/work/remade", "/work/gone/below");
        GuestContainer child = pod.define("mounted", "tree", false, volumes);
        Path kept = Files.writeString(child.bundle().resolve("volumes/work/gone/below/file"), "the volume's");
        restore(capture(source), child);
        assertThat(kept).exists();
        assertThat(child.bundle().resolve("volumes/tmp")).isEmptyDirectory();
        assertThat(child.bundle().resolve("volumes/work/remade")).isEmptyDirectory();
        assertThat(describe(child)).contains("1 arrived");
    }

    @Test
    void secondRestoreLeavesARunningContainerAlone() throws IOException {
        GuestContainer source = started("once", false, VOLUME);
        pod.tree(source, "write", "/work/note", "0", "saved");
        Path archive = capture(source);
        GuestContainer child = restore(archive, pod.define("child-of-once", "tree", false, VOLUME));
        pod.tree(child, "write", "/work/note", "0", "newer");
        String newer = describe(child);

        snapshots.restore(child, archive);

        assertThat(describe(child)).isEqualTo(newer);
    }

    @Test
    void sparseFileOfAHundredGibibytesTakesNoRoom() throws IOException {
        GuestContainer source = started("sparse", false, VOLUME);
        pod.tree(source, "write", "/work/sparse", Long.toString(100L << 30), "end");
        Path archive = capture(source);
        assertThat(Files.size(archive)).isLessThan(10_000);
        GuestContainer child = restore(archive, pod.define("child-of-sparse", "tree", false, VOLUME));
        assertThat(describe(child)).isEqualTo(describe(source)).contains("size=107374182403");
        String kibibytes = TestImage.run("du", "-sk", child.bundle()).split("\t", -1)[0];
        assertThat(Long.parseLong(kibibytes)).isLessThan(20_000);

        pod.tree(child, "write", "/work/sparse", Long.toString(1L << 50), "end");
        assertThatThrownBy(() -> capture(child)).isInstanceOf(ArchiveTooLargeException.class);
    }

    @Test
    void commandDoesNotRunAfterAFailedRestore() throws IOException {
        Path archive = capture(started("damaged", false, VOLUME));
        Files.write(archive, new byte[1], StandardOpenOption.APPEND);
        GuestContainer child = pod.define("child-of-damaged", "tree", false, VOLUME);
        assertThatThrownBy(() -> restore(archive, child)).hasMessageContaining("something follows its end");
        assertThat(pod.tree(child, "describe", "/dev/.sandglass-restore")).contains("mode=100755");
        assertThat(pod.log(child)).isEmpty();
    }
}
