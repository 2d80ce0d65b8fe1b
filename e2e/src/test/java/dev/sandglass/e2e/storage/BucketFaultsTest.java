package dev.sandglass.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.e2e.storage.FaultyServer.Request;
import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which requests an agent repeats when one fails, or when its session ends. */
class BucketFaultsTest {
    private static final SnapshotId ONE = new SnapshotId("team", "one", "uid-1");
    private static final int PART = 32 << 20;

    @TempDir
    Path folder;

    private FaultyServer server;
    private StoreCluster cluster;

    @BeforeEach
    void start() throws IOException {
        server = new FaultyServer();
        cluster = new StoreCluster(server.endpoint(), folder);
    }

    @AfterEach
    void stop() {
        cluster.close();
        server.close();
    }

    @Test
    void onlyTheFailedPartIsSentAgain() throws IOException {
        byte[] pages = new byte[PART + 1000];
        new Random(1).nextBytes(pages);
        server.fail("part 2 of pages", 500, FaultyServer.CUT, 503);
        try (StagedSnapshot staged = cluster.newNode().store().begin(ONE)) {
            Files.write(staged.folder().resolve("pages"), pages);
            staged.commit(StoreNode.FACTS, null);
        }

        assertThat(server.requests("(begin|part 1 of|complete|abort) pages"))
                .extracting(Request::action)
                .containsExactly("begin pages", "part 1 of pages", "complete pages");
        assertThat(server.requests("part 2 of pages"))
                .hasSize(4)
                .extracting(Request::digest)
                .containsOnly(Digests.of(Arrays.copyOfRange(pages, PART, pages.length)));
    }

    @Test
    void refusedPartEndsItsUploadThoughTheServerListsNone() throws IOException {
        server.fail("part 1 of pages", 403);
        try (StagedSnapshot staged = cluster.newNode().store().begin(ONE)) {
            Files.write(staged.folder().resolve("pages"), new byte[PART + 1]);

            assertThatThrownBy(() -> staged.commit(StoreNode.FACTS, null))
                    .hasMessageContaining("403 Trouble: As ordered.");
        }
        assertThat(server.requests(".* pages"))
                .extracting(Request::action)
                .containsExactly("begin pages", "part 1 of pages", "abort pages");
    }

    @Test
    void nextTryKeepsTheFilesThatArrivedUnlessTheDraftHasChanged() throws IOException {
        server.fail("put b", 403, 403);
        try (StagedSnapshot staged = cluster.newNode().store().begin(ONE)) {
            Files.writeString(staged.folder().resolve("a"), "old");
            Files.writeString(staged.folder().resolve("b"), "b");
            assertThatThrownBy(() -> staged.commit(StoreNode.FACTS, null)).hasMessageContaining("403");
            Files.writeString(staged.folder().resolve("a"), "new");
            assertThatThrownBy(() -> staged.commit(StoreNode.FACTS, null)).hasMessageContaining("403");
            staged.commit(StoreNode.FACTS, null);
        }

        assertThat(server.requests("(put|delete) [ab]"))
                .extracting(Request::action)
                .containsExactly("put a", "put b", "delete a", "put a", "put b", "put b");
    }

    @Test
    void sessionIsKeptUntilItEndsAndTheNextComesFromTheCurrentToken() throws IOException {
        Path token = Files.writeString(folder.resolve("token"), "first");
        StoreNode node = cluster.newNode(
                "--bucket-role-arn=role", "--bucket-token-file=" + token, "--bucket-sts-endpoint=" + server.endpoint());
        server.endSessionsAt(Instant.now().plusSeconds(30));
        node.store().find(ONE);

        Files.writeString(token, "second");
        server.endSessionsAt(Instant.now().plusSeconds(3600));
        node.store().find(ONE);
        Files.writeString(token, "third");
        node.store().find(ONE);

        assertThat(server.requests("get .*"))
                .extracting(Request::sessionToken)
                .containsExactly("for-first", "for-second", "for-second");
    }
}
