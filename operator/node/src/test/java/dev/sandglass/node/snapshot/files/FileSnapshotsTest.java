package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.NativePrograms;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The agent and the real helper, with a script for runsc and plain folders for guests. */
@Timeout(300)
class FileSnapshotsTest {
    private static final long LIMIT = 1L << 30;

    @TempDir
    Path folder;

    private NativePrograms programs;
    private FileSnapshots snapshots;
    private Path image;
    private Path archive;

    @BeforeEach
    void createBundle() throws IOException {
        programs = NativePrograms.installIn(folder.resolve("programs"));
        snapshots = new FileSnapshots(TestImage.HOST, programs);
        image = TestImage.create(folder.resolve("rootfs"));
        archive = folder.resolve("archive");
        Files.writeString(folder.resolve("config.json"), """
                {"process": {"args": ["tree", "serve"], "cwd": "/work"}, "unknown": 18446744073709551615}
                """);
    }

    @AfterEach
    void removeTrees() throws IOException {
        TestImage.remove(folder);
    }

    private GuestContainer scripted(String script) throws IOException {
        Path runsc = folder.resolve("runsc");
        FileTree.replace(runsc, ("#!/bin/sh\n" + script + "\n").getBytes(UTF_8), FileTree.EXECUTABLE);
        return new GuestContainer("id", folder, List.of(runsc.toString()));
    }

    private GuestContainer guestIn(Path tree) throws IOException {
        return scripted("cd '" + tree + "' && exec /proc/self/fd/3 pack");
    }

    /** A guest that waits for the first listing, sends these bytes and reads the rest. */
    private GuestContainer guestSending(byte[] bytes) throws IOException {
        Path file = Files.write(folder.resolve("sent"), bytes);
        // A subshell, because the script's own descriptors must stay the pipes until the agent has opened them.
        return scripted("(head -c1 >/dev/null); cat '" + file + "'; exec cat >/dev/null");
    }

    private Path copyOfImage(String name) throws IOException {
        // Linux's file times move in ticks of up to 10 ms, and a copy must not share its ctimes with the image.
        Deadline.sleep(Duration.ofMillis(20));
        TestImage.run("cp", "-a", image, folder.resolve(name));
        return folder.resolve(name);
    }

    private String tree(String verb, Path guest) throws IOException {
        return TestImage.run(image.resolve("bin/tree"), verb, guest.resolve("work"));
    }

    @Test
    void everyKindOfChangeSurvives() throws Exception {
        Path source = copyOfImage("source");
        tree("change", source);
        snapshots.capture(guestIn(source), archive, LIMIT, () -> {});

        Path restored = copyOfImage("restored");
        Process unpack = new ProcessBuilder(programs.guest().toString(), "unpack")
                .directory(restored.toFile())
                .redirectInput(archive.toFile())
                .start();
        assertThat(unpack.getErrorStream()).isEmpty();
        assertThat(unpack.waitFor()).isZero();
        assertThat(tree("describe", restored))
                .isEqualTo(tree("describe", source))
                .contains("set-id-too mode=106755 owner=12:34 mtime=4102444800.123456789 links=2");
        assertThat(restored.resolve("volume")).isEmptyDirectory();
    }

    @Test
    void whatHasTheImagesCtimeIsLeftOut() throws IOException {
        Files.writeString(image.resolve(".gvisor.filestore.id"), "");
        snapshots.capture(guestIn(image), archive, LIMIT, () -> {});
        assertThat(Files.readString(archive, ISO_8859_1)).doesNotContain("work", "bin");
    }

    @Test
    void listingHasRawNamesAndNeitherLinkedFoldersNorTheFilestore() throws IOException {
        Path work = image.resolve("work");
        Files.writeString(work.resolve(".gvisor.filestore.id"), "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        ImageFolders folders = new ImageFolders(work);
        folders.listRoot(out);
        assertThat(bytes.toString(ISO_8859_1)).contains("odd \377+%41\n").doesNotContain("filestore");

        int realFolders = 6;
        folders.list(1, realFolders - 1, out);
        assertThatThrownBy(() -> folders.list(1, realFolders, out)).hasMessageContaining("does not have");
    }

    @Test
    void archiveOverTheLimitIsRefusedAndRemoved() throws IOException {
        GuestContainer guest = guestIn(copyOfImage("source"));
        snapshots.capture(guest, archive, LIMIT, () -> {});
        long size = Files.size(archive);
        snapshots.capture(guest, archive, size, () -> {});
        assertThatThrownBy(() -> snapshots.capture(guest, archive, size - 1, () -> {}))
                .isInstanceOf(ArchiveTooLargeException.class)
                .hasMessageContaining((size - 1) + " bytes");
        assertThat(archive).doesNotExist();
    }

    @Test
    void holesHaveALimitForAllFilesTogether() throws IOException {
        long size = ArchiveCopier.MAX_HOLE_BYTES / 2 + 2;
        GuestContainer guest = guestSending(new ArchiveBuilder()
                .file("first", size, 0, "x")
                .file("second", size, 0, "x")
                .finish());
        assertThatThrownBy(() -> snapshots.capture(guest, archive, LIMIT, () -> {}))
                .isInstanceOf(ArchiveTooLargeException.class)
                .hasMessageContaining("256 GiB of holes");
    }

    @Test
    void guestCannotAskBeyondItsImage() throws IOException {
        for (int[] question : new int[][] {{0, 0}, {2, 0}, {1, -1}, {1, 99}}) {
            GuestContainer guest = guestSending(
                    new ArchiveBuilder().question(question[0], question[1]).finish());
            assertThatThrownBy(() -> snapshots.capture(guest, archive, LIMIT, () -> {}))
                    .hasMessageContaining("does not have");
        }
    }

    @Test
    void failureOfRunscIsToldInItsWords() throws IOException {
        GuestContainer guest = scripted("echo 'container has stopped' >&2; exit 128");
        assertThatThrownBy(() -> snapshots.capture(guest, archive, LIMIT, () -> {}))
                .hasMessageContaining("container has stopped");
        Files.write(archive, ArchiveBuilder.sample());
        assertThatThrownBy(() -> snapshots.restore(guest, archive)).hasMessageContaining("container has stopped");
    }

    @Test
    void guestThatNeitherReadsNorWritesRunsOutOfTime() throws IOException {
        GuestContainer guest = scripted("exec sleep 600");
        for (GuestHelper.Conversation conversation : List.<GuestHelper.Conversation>of(
                (from, to) -> from.transferTo(to), (from, to) -> to.write(new byte[1 << 20]))) {
            try (GuestHelper helper = GuestHelper.start(TestImage.HOST, programs, guest, List.of())) {
                assertThatThrownBy(() -> helper.converse(Duration.ofSeconds(1), conversation))
                        .hasMessageContaining("took more than 1 s");
            }
        }
    }

    @Test
    void gateIsAddedOnceAndTheConfigStaysCompact() throws IOException {
        GuestContainer guest = scripted("");
        snapshots.prepareRestore(guest);
        snapshots.prepareRestore(guest);
        assertThat(Files.readString(folder.resolve("config.json")))
                .contains("[\"/dev/.sandglass-restore\",\"gate\",\"/work\",\"tree\",\"serve\"]")
                .contains("\"unknown\":18446744073709551615")
                .containsOnlyOnce(programs.guest().toString());
    }
}
