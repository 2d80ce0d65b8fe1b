package dev.sandglass.node.snapshot.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenSnapshotTest {
    private final DigestCache digests = new DigestCache();

    @TempDir
    Path data;

    @TempDir
    Path target;

    private Path pages;
    private OpenSnapshot opened;

    @BeforeEach
    void open() throws IOException {
        pages = Files.writeString(data.resolve("pages.img"), "memory");
        opened = new OpenSnapshot(data, Map.of(), null, digests, () -> {});
    }

    @Test
    void filesThatAFolderLacksAreSharedNotCopiedUntilTheClose() throws IOException {
        Files.writeString(data.resolve("checkpoint.img"), "saved");
        Path own = Files.writeString(target.resolve("checkpoint.img"), "retimed");

        opened.linkInto(target);

        assertThat(Files.isSameFile(pages, target.resolve("pages.img"))).isTrue();
        assertThat(Files.isSymbolicLink(target.resolve("pages.img"))).isFalse();
        opened.close();
        assertThat(target.resolve("pages.img")).doesNotExist();
        assertThat(own).hasContent("retimed");
        assertThat(pages).hasContent("memory");
    }

    @Test
    void runscIsGivenNoFileThatWouldSteerIt() throws IOException {
        for (String name : List.of("pages_meta.img", "gcs_opts.json", "fscheckpoint.pb")) {
            Files.writeString(data.resolve(name), "{}");
        }

        opened.linkInto(target);

        assertThat(target.toFile().list()).containsExactlyInAnyOrder("pages.img", "pages_meta.img");
    }

    @Test
    void sharedFileNeedNotBeReadAgain() throws Exception {
        String digest = digests.of(pages);

        letTheKernelsClockTick();
        opened.linkInto(target);
        assertThat(digests.ifKnown(pages)).contains(digest);

        letTheKernelsClockTick();
        opened.close();
        assertThat(digests.ifKnown(pages)).contains(digest);
    }

    @Test
    void fileThatChangesWhileItIsSharedIsReadAgain() throws Exception {
        digests.of(pages);
        opened.linkInto(target);

        letTheKernelsClockTick();
        Files.writeString(target.resolve("pages.img"), "damage");
        opened.close();

        assertThat(digests.ifKnown(pages)).isEmpty();
    }

    private static void letTheKernelsClockTick() throws InterruptedException {
        Thread.sleep(50);
    }
}
