package dev.sandglass.e2e.storage;

import static dev.sandglass.e2e.storage.AtOnce.atOnce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.snapshot.data.DataUnavailableException;
import dev.sandglass.node.snapshot.data.EngineUnavailableException;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.data.TooLargeException;
import dev.sandglass.node.snapshot.store.OpenSnapshot;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The agents' stores against a real S3 server, without a cluster. Each test has its own part of the bucket. */
@Lengthy
class BucketStorageIT {
    private static final SnapshotId ONE = new SnapshotId("team", "one", "uid-1");
    private static final SnapshotId TWO = new SnapshotId("team", "two", "uid-2");
    private static TestBucket bucket;

    private StoreCluster cluster;
    private String root;

    /** What the keys of {@link #ONE} begin with. */
    private String one;

    @BeforeAll
    static void startServer() throws IOException {
        bucket = TestBucket.onLoopback();
    }

    @AfterAll
    static void stopServer() throws IOException {
        bucket.close();
    }

    @BeforeEach
    void openCluster(@TempDir Path folder) {
        cluster = new StoreCluster(bucket.endpoint(), folder);
        root = cluster.root();
        one = root + "snapshots/team/one/uid-1/";
    }

    @AfterEach
    void closeCluster() {
        cluster.close();
    }

    @Test
    void anotherNodeRestoresLargeDataAndItsEngineFromOneDownload() throws IOException {
        StoreNode source = cluster.newNode();
        Engine engine = source.engine();
        byte[] pages = new byte[33 << 20];
        new Random(1).nextBytes(pages);
        StoredSnapshot stored;
        try (StagedSnapshot staged = source.store().begin(ONE)) {
            Files.write(staged.folder().resolve("pages.img"), pages);
            Files.createFile(staged.folder().resolve("empty"));
            stored = staged.commit(StoreNode.FACTS, engine);
        }
        StoreNode other = cluster.newNode();
        Callable<Object> restore = () -> {
            try (OpenSnapshot opened = other.store().open(ONE, stored.digest())) {
                assertThat(Digests.ofFile(opened.folder().resolve("pages.img"))).isEqualTo(Digests.of(pages));
                assertThat(opened.folder().resolve("empty")).isEmptyFile();
                assertThat(opened.facts()).isEqualTo(StoreNode.FACTS);
                assertThat(opened.engine().orElseThrow().runsc())
                        .startsWith(other.folder())
                        .isExecutable()
                        .hasContent("program");
                return Files.readAttributes(opened.folder().resolve("pages.img"), "unix:ino,ctime");
            }
        };

        assertThat(new HashSet<>(atOnce(Collections.nCopies(3, restore)))).hasSize(1);
        assertThat(stored).isEqualTo(new StoredSnapshot(stored.digest(), pages.length, true, StoreNode.FACTS));
        assertThat(cluster.newNode().store().find(ONE)).contains(stored);
        assertThat(other.store().problem(ONE, stored.digest(), true)).isEmpty();
        assertThat(other.store().enginesInUse()).containsExactly(engine.digest());
    }

    @ParameterizedTest
    @CsvSource({
        "data/pages.img, abc, 'pages.img has 3 bytes, but had 4', true",
        "data/pages.img, abcx, pages.img has changed, false",
        "data/pages.img, , pages.img is missing, true",
        "manifest.json, {}, does not have the digest, true",
        "manifest.json, , not in bucket snapshots, true"
    })
    void damageIsFinalAndLeavesNoDownload(String name, String content, String cause, boolean seenCheaply)
            throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();
        if (content == null) {
            bucket.delete(one + name);
        } else {
            bucket.put(one + name, content);
        }
        StoreNode other = cluster.newNode();

        assertThatThrownBy(() -> other.store().open(ONE, digest))
                .isInstanceOf(DataUnavailableException.class)
                .hasMessageContaining(cause);
        assertThat(other.snapshotFiles()).isEmpty();
        assertThat(other.store().problem(ONE, digest, true).isPresent()).isEqualTo(seenCheaply);
    }

    @Test
    void damagedCopyOnTheNodeIsFetchedAgainAndAnIdleOneDropped() throws IOException {
        StoreNode node = cluster.newNode();
        String digest = node.capture(ONE, "abcd").digest();
        try (OpenSnapshot opened = node.store().open(ONE, digest)) {
            Files.writeString(opened.folder().resolve("pages.img"), "ab");
        }
        try (OpenSnapshot opened = node.store().open(ONE, digest)) {
            cluster.setClockAhead(Duration.ofHours(2));
            node.store().sweep(id -> true);
            assertThat(opened.folder().resolve("pages.img")).hasContent("abcd");
        }
        node.store().sweep(id -> true);
        assertThat(node.snapshotFiles()).isNotEmpty();

        cluster.setClockAhead(Duration.ofDays(2));
        node.store().sweep(id -> true);

        assertThat(node.snapshotFiles()).isEmpty();
        assertThat(node.store().problem(ONE, digest, true)).isEmpty();
    }

    @Test
    void alteredEngineIsRefusedUntilTheNextCaptureBringsAnIntactOne() throws IOException {
        StoreNode source = cluster.newNode();
        String digest = source.capture(ONE, "abcd").digest();
        bucket.put(cluster.runscObjects(bucket).get(0), "PROGRAM");
        StoreNode other = cluster.newNode();

        assertThatThrownBy(() -> other.store().open(ONE, digest)).isInstanceOf(EngineUnavailableException.class);
        assertThat(other.folder().resolve("engines")).isEmptyDirectory();

        source.capture(TWO, "efgh");
        try (OpenSnapshot opened = other.store().open(ONE, digest)) {
            assertThat(opened.engine().orElseThrow().runsc()).hasContent("program");
        }
    }

    @Test
    void engineThatNobodyHasListedIsNotEvenDownloaded() throws IOException {
        StoreNode source = cluster.newNode();
        String digest = source.capture(ONE, "abcd").digest();
        StoreNode wary = cluster.newWaryNode("--bucket-trusted-engine=sha256:" + "0".repeat(64));

        assertThatThrownBy(() -> wary.store().open(ONE, digest))
                .isInstanceOf(EngineUnavailableException.class)
                .hasMessageEndingWith(
                        "add %s to the Helm value snapshots.bucket.trustedEngines",
                        source.engine().digest());
        assertThat(wary.folder().resolve("engines")).doesNotExist();

        try (OpenSnapshot opened =
                cluster.newWaryNode("--bucket-fetch-engines=true").store().open(ONE, digest)) {
            assertThat(opened.engine().orElseThrow().runsc()).hasContent("program");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gvisor-bin/gvisor_sentry", "gvisor-bin/added", "engine.json"})
    void listedEngineIsRefusedWithAnyOtherFile(String file) throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();
        bucket.put(cluster.runscObjects(bucket).get(0).replaceFirst("runsc$", file), "other");
        StoreNode other = cluster.newNode();

        assertThatThrownBy(() -> other.store().open(ONE, digest)).hasMessageContaining("no intact copy");
        assertThat(other.folder().resolve("engines")).isEmptyDirectory();
    }

    @Test
    void nodeThatFetchesNoEnginesRestoresOnlyOnItsOwn() throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();
        StoreNode wary = cluster.newNode("--bucket-fetch-engines=false");

        assertThatThrownBy(() -> wary.store().open(ONE, digest))
                .isInstanceOf(EngineUnavailableException.class)
                .hasMessageContaining("set snapshots.bucket.fetchEngines=trusted");

        wary.engine();
        wary.store().open(ONE, digest).close();
    }

    @Test
    void namespaceLimitHoldsAcrossNodes() throws IOException {
        String limit = "--snapshot-max-size-per-namespace=10";
        StoreNode slow = cluster.newNode(limit);
        try (StagedSnapshot staged = slow.store().begin(ONE)) {
            Files.writeString(staged.folder().resolve("pages.img"), "12345");
            cluster.newNode(limit).capture(TWO, "123456");

            assertThatThrownBy(() -> staged.commit(StoreNode.FACTS, null)).isInstanceOf(TooLargeException.class);
        }
        assertThat(bucket.objects(one)).isEmpty();
        try (StagedSnapshot staged = slow.store().begin(ONE)) {
            assertThat(staged.room()).isEqualTo(4);
        }
    }

    @Test
    void downloadWaitsForRoomOnTheDisk() throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();

        assertThatThrownBy(() ->
                        cluster.newNode("--snapshot-disk-reserve=1Ei").store().open(ONE, digest))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("snapshots.diskReserve");
    }

    @Test
    void agentsSweepAtOnceAndTheEngineGoesWithItsLastSnapshot() throws IOException {
        StoreNode first = cluster.newNode();
        StoreNode second = cluster.newNode();
        first.capture(ONE, "abcd");
        String digest = second.capture(TWO, "efgh").digest();
        bucket.beginUpload(one + "data/unfinished");
        bucket.beginUpload(root + "engines/" + "0".repeat(64) + "/" + UUID.randomUUID() + "/files/runsc");
        assertThat(cluster.runscObjects(bucket)).hasSize(1);
        assertThat(bucket.unfinishedUploads())
                .filteredOn(key -> key.startsWith(root))
                .hasSize(2);

        atOnce(Stream.of(first, second)
                .<Callable<StoreNode>>map(node -> () -> {
                    node.store().sweep(TWO::equals);
                    return node;
                })
                .toList());

        assertThat(bucket.objects(one)).isEmpty();
        assertThat(bucket.unfinishedUploads()).noneMatch(key -> key.startsWith(root));
        cluster.newNode().store().open(TWO, digest).close();

        second.store().remove(TWO);
        cluster.newNode().store().sweep(id -> true);
        assertThat(bucket.objects(root)).isEmpty();
    }

    @Test
    void captureThatMeetsSweepsKeepsItsEngine() throws IOException {
        StoreNode source = cluster.newNode();
        StoreNode sweeper = cluster.newNode();
        for (int round = 0; round < 10; round++) {
            SnapshotId id = new SnapshotId("team", "one", "round-" + round);
            Callable<String> sweep = () -> {
                sweeper.store().sweepBucket(id::equals);
                return "";
            };
            String digest = atOnce(List.of(() -> source.capture(id, "abcd").digest(), sweep))
                    .get(0);

            sweeper.engines().retain(Set.of());
            try (OpenSnapshot opened = sweeper.store().open(id, digest)) {
                assertThat(opened.engine()).isPresent();
            }
            source.store().remove(id);
        }
    }

    @Test
    void sweepLeavesOtherClustersAloneAndAllWithoutAnAnswer() throws IOException {
        cluster.newNode().capture(ONE, "abcd");
        List<String> before = bucket.objects(root);

        cluster.newStranger().store().sweep(id -> false);
        assertThatThrownBy(() -> cluster.newNode().store().sweep(id -> {
                    throw new IOException("no API server");
                }))
                .hasMessage("no API server");

        assertThat(bucket.objects(root)).isNotEmpty().isEqualTo(before);
    }

    @Test
    void uploadOfADeadAgentGoesAfterADay() throws IOException {
        bucket.put(one + "data/pages.img", "half");
        StoreNode node = cluster.newNode();
        node.store().sweep(id -> true);
        assertThat(bucket.objects(one)).hasSize(1);

        cluster.setClockAhead(Duration.ofHours(25));
        node.store().sweep(id -> true);
        assertThat(bucket.objects(one)).isEmpty();
    }

    @Test
    void missingBucketIsNoLossOfData() throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();

        assertThatThrownBy(() -> cluster.newNode("--bucket=absent").store().open(ONE, digest))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContaining("bucket absent");
    }

    @Test
    void transferThatBreaksOffIsNoLossOfData() throws IOException {
        String digest = cluster.newNode().capture(ONE, "abcd").digest();
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().write('{');
            exchange.getResponseBody().flush();
            throw new IOException("breaking off");
        });
        server.start();
        try {
            StoreNode node = cluster.newNode(
                    "--bucket-endpoint=http://127.0.0.1:" + server.getAddress().getPort());

            assertThatThrownBy(() -> node.store().open(ONE, digest))
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(DataUnavailableException.class);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void everythingCanBeTriedAgainAfterAnOutage() throws IOException {
        StoreNode source = cluster.newNode();
        StoreNode other = cluster.newNode();
        String digest = source.capture(ONE, "abcd").digest();
        String brokenOff = root + "snapshots/team/two/uid-2/data/pages.img";
        try (StagedSnapshot staged = source.store().begin(TWO)) {
            Files.writeString(staged.folder().resolve("pages.img"), "efgh");
            bucket.stop();
            try {
                source.store().open(ONE, digest).close();
                assertThatThrownBy(() -> staged.commit(StoreNode.FACTS, null)).isExactlyInstanceOf(IOException.class);
                assertThatThrownBy(() -> other.store().problem(ONE, digest, true))
                        .isExactlyInstanceOf(IOException.class);
                assertThatThrownBy(() -> other.store().open(ONE, digest))
                        .isExactlyInstanceOf(IOException.class)
                        .hasMessageContaining(bucket.endpoint());
            } finally {
                bucket.start();
            }
            bucket.beginUpload(brokenOff);
            other.store()
                    .open(TWO, staged.commit(StoreNode.FACTS, null).digest())
                    .close();
            other.store().open(ONE, digest).close();
            assertThat(bucket.unfinishedUploads()).doesNotContain(brokenOff);
        }
    }
}
