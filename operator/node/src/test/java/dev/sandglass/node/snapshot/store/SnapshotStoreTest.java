package dev.sandglass.node.snapshot.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.NonRetryableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.data.TooLargeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class SnapshotStoreTest {
    private static final SnapshotId ONE = new SnapshotId("team", "one", "uid-1");
    private static final SnapshotId TWO = new SnapshotId("team", "two", "uid-2");
    private static final SnapshotId FOREIGN = new SnapshotId("other", "one", "uid-3");
    private static final Map<String, String> FACTS = Map.of("type", "Memory");

    @TempDir
    Path folder;

    private EngineStore engines;
    private SnapshotStore store;

    @BeforeEach
    void openStore() throws IOException {
        engines = new EngineStore(folder.resolve("engines"), new Host(folder, List.of()));
        store = open("--snapshot-max-size=1k", "--snapshot-max-size-per-namespace=1500", "--snapshot-disk-reserve=0");
    }

    private SnapshotStore open(String... flags) throws IOException {
        StorageOptions options = CommandLine.populateCommand(new StorageOptions(Map.of()), flags);
        return SnapshotStore.open(
                options, folder.resolve("snapshots"), engines, new Rebuilder(engines, List.of()), "cluster");
    }

    private StoredSnapshot capture(SnapshotId id, int size, @Nullable Engine engine) throws IOException {
        try (StagedSnapshot staged = store.begin(id)) {
            Files.writeString(staged.folder().resolve("pages.img"), "x".repeat(size));
            return staged.commit(FACTS, engine);
        }
    }

    private Path kept(SnapshotId id) {
        return folder.resolve("snapshots/kept").resolve(id.path());
    }

    private List<Path> leftovers() throws IOException {
        try (Stream<Path> paths = Files.walk(folder.resolve("snapshots"))) {
            return paths.filter(path -> folder.relativize(path).getNameCount() > 2)
                    .toList();
        }
    }

    private Engine engine() throws IOException {
        EngineStore.Delivery files = into -> {
            Files.writeString(into.resolve("runsc"), "program");
            Files.writeString(into.resolve("engine.json"), "{\"version\":\"v1\",\"controlAddress\":4096}");
        };
        Path sample = Files.createDirectories(folder.resolve("sample"));
        files.into(sample);
        return engines.receive(Digests.ofTree(sample), files).orElseThrow();
    }

    @Test
    void nextAgentFindsAndOpensWhatWasCommitted() throws IOException {
        Engine engine = engine();
        StoredSnapshot stored = capture(ONE, 100, engine);

        store = open();

        assertThat(stored).isEqualTo(new StoredSnapshot(stored.digest(), 100, false, FACTS));
        assertThat(store.find(ONE)).contains(stored);
        assertThat(store.find(TWO)).isEmpty();
        assertThat(store.problem(ONE, stored.digest(), false)).isEmpty();
        assertThat(store.enginesInUse()).containsExactly(engine.digest());
        assertThatThrownBy(() -> store.begin(ONE)).hasMessageContaining("already been captured");
        try (OpenSnapshot opened = store.open(ONE, stored.digest())) {
            assertThat(opened.folder().resolve("pages.img")).hasContent("x".repeat(100));
            assertThat(opened.facts()).isEqualTo(FACTS);
            assertThat(opened.engine()).contains(engine);
        }
    }

    @Test
    void stagedSnapshotWithoutCommitLeavesNothing() throws IOException {
        try (StagedSnapshot staged = store.begin(ONE)) {
            Files.writeString(staged.folder().resolve("pages.img"), "half");
            assertThat(store.find(ONE)).isEmpty();
            assertThatThrownBy(() -> store.begin(ONE)).hasMessageContaining("already being captured");
        }
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void clearedDraftHasAllItsRoomAndNoneOfItsFiles() throws IOException {
        try (StagedSnapshot staged = store.begin(ONE)) {
            Files.write(staged.folder().resolve("first-try"), new byte[600]);

            staged.clear();

            assertThat(staged.room()).isEqualTo(1000);
            assertThat(staged.folder()).isEmptyDirectory();
        }
    }

    @Test
    void linkInDraftIsRefused() throws IOException {
        try (StagedSnapshot staged = store.begin(ONE)) {
            Files.createSymbolicLink(staged.folder().resolve("link"), Files.writeString(folder.resolve("file"), "x"));
            assertThatThrownBy(() -> staged.commit(FACTS, null)).hasMessageContaining("only regular files");
        }
    }

    @Test
    void snapshotMayReachItsLimitButNotPassIt() throws IOException {
        assertThatThrownBy(() -> capture(ONE, 1001, null))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("1k", "snapshots.maxSize");
        assertThat(leftovers()).isEmpty();
        assertThat(capture(ONE, 1000, null).sizeBytes()).isEqualTo(1000);
    }

    @Test
    void namespaceLimitCountsItsOwnSnapshotsAndDrafts() throws IOException {
        capture(FOREIGN, 1000, null);
        capture(ONE, 700, null);
        try (StagedSnapshot second = store.begin(TWO);
                StagedSnapshot third = store.begin(new SnapshotId("team", "three", "uid-4"))) {
            Files.write(second.folder().resolve("a"), new byte[500]);
            assertThat(second.room()).isEqualTo(300);
            assertThat(third.room()).isEqualTo(300);

            Files.write(third.folder().resolve("a"), new byte[301]);
            assertThatThrownBy(third::checkSize)
                    .isInstanceOf(TooLargeException.class)
                    .hasMessageContainingAll("team", "snapshots.maxSizePerNamespace");

            store.remove(ONE);
            assertThat(third.room()).isEqualTo(699);
        }
    }

    @Test
    void captureLeavesTheDiskItsReserve() throws IOException {
        store = open("--snapshot-disk-reserve=1Ei");

        assertThatThrownBy(() -> capture(ONE, 1, null))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("1Ei", "snapshots.diskReserve");
    }

    @ParameterizedTest
    @CsvSource({
        "data/pages.img, xxx, 'pages.img has 3 bytes, but had 4'",
        "data/pages.img, xxxy, pages.img has changed",
        "data/pages.img, , pages.img is missing",
        "manifest.json, {}, does not have the digest",
        "manifest.json, , not on this node"
    })
    void damageIsFinalAndThenReported(String name, String content, String cause) throws IOException {
        String digest = capture(ONE, 4, null).digest();
        store.open(ONE, digest).close();
        Path file = kept(ONE).resolve(name);
        if (content == null) {
            Files.delete(file);
        } else {
            rewriteKeepingModificationTime(file, content);
        }

        assertThatThrownBy(() -> store.open(ONE, digest))
                .isInstanceOf(DataUnavailableException.class)
                .isInstanceOf(NonRetryableException.class)
                .hasMessageContaining(cause);
        assertThat(store.problem(ONE, digest, false).orElseThrow()).contains(cause);
        store.remove(ONE);
        assertThat(leftovers()).isEmpty();
    }

    /** Repeats the write until the kernel's coarse clock has ticked. */
    private static void rewriteKeepingModificationTime(Path file, String content) throws IOException {
        FileTime modified = Files.getLastModifiedTime(file);
        Object changed = Files.getAttribute(file, "unix:ctime");
        do {
            Files.setLastModifiedTime(Files.writeString(file, content), modified);
        } while (Files.getAttribute(file, "unix:ctime").equals(changed));
    }

    @Test
    void addedFileIsRefused() throws IOException {
        String digest = capture(ONE, 4, null).digest();
        Files.writeString(kept(ONE).resolve("data/extra.img"), "x");

        assertThatThrownBy(() -> store.open(ONE, digest)).hasMessageContaining("a file has been added");
    }

    @ParameterizedTest
    @CsvSource({
        "\"format\":1, \"format\":2, upgrade Sandglass",
        "\"format\":1, \"other\":1, names no format",
        "team, other, belongs to another snapshot",
        "uid-1, uid-2, belongs to another snapshot",
        "pages.img, ../manifest.json, manifest is damaged",
        "\"files\", \"other\", manifest is damaged"
    })
    void foreignManifestIsRefusedDespiteItsDigest(String from, String to, String cause) throws IOException {
        capture(ONE, 4, null);
        Path manifest = kept(ONE).resolve("manifest.json");
        Files.writeString(manifest, Files.readString(manifest).replace(from, to));

        assertThatThrownBy(() -> store.open(ONE, Digests.ofFile(manifest)))
                .isInstanceOf(DataUnavailableException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void openSnapshotKeepsItsEngine() throws IOException {
        Engine engine = engine();
        String digest = capture(ONE, 4, engine).digest();
        try (OpenSnapshot opened = store.open(ONE, digest)) {
            engines.retain(Set.of());
            assertThat(opened.engine().orElseThrow().runsc()).isExecutable();
        }
        engines.retain(Set.of());

        assertThatThrownBy(() -> store.open(ONE, digest))
                .isInstanceOf(EngineUnavailableException.class)
                .hasMessageContaining(engine.digest());
    }

    @Test
    void sweepSparesOnlyWhatExistsOrIsHeld() throws IOException {
        Path dead = store.begin(new SnapshotId("team", "dead", "uid-5")).folder();
        store = open("--snapshot-disk-reserve=0");
        String digest = capture(ONE, 4, null).digest();
        capture(FOREIGN, 4, null);
        try (OpenSnapshot opened = store.open(ONE, digest);
                StagedSnapshot staged = store.begin(TWO)) {
            store.remove(ONE);
            store.sweep(FOREIGN::equals);

            assertThat(dead).doesNotExist();
            assertThat(staged.folder()).exists();
            assertThat(opened.folder().resolve("pages.img")).exists();
            assertThat(store.find(FOREIGN)).isPresent();
        }
        store.sweep(id -> false);
        assertThat(leftovers()).isEmpty();
    }

    @Test
    void sweepDeletesNothingWhenAnAnswerIsMissing() throws IOException {
        capture(ONE, 4, null);
        capture(TWO, 4, null);
        List<Path> before = leftovers();
        AtomicInteger questions = new AtomicInteger();

        assertThatThrownBy(() -> store.sweep(id -> {
                    if (questions.incrementAndGet() == 2) {
                        throw new IOException("no API server");
                    }
                    return false;
                }))
                .hasMessage("no API server");
        assertThat(leftovers()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({
        "--snapshot-max-size=lots, snapshots.maxSize \"lots\" is not a size",
        "--snapshot-disk-reserve=-1Gi, snapshots.diskReserve \"-1Gi\" is not a size",
        "--bucket=b, snapshots.bucket.endpoint \"\" is not",
        "--bucket=b --bucket-endpoint=http://127.0.0.1:1, AWS_ACCESS_KEY_ID is not set"
    })
    void wrongOptionIsNamed(String flags, String message) {
        assertThatThrownBy(() -> open(flags.split(" ", -1))).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "a/b"})
    void idCannotLeaveItsFolder(String name) {
        assertThatThrownBy(() -> new SnapshotId("team", name, "uid")).isInstanceOf(IllegalArgumentException.class);
    }
}
