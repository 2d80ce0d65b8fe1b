package dev.sandglass.e2e.storage;

import dev.sandglass.e2e.harness.TestBucket;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The stores of one cluster's agents, which share a clock and a part of the bucket. */
final class StoreCluster implements AutoCloseable {
    private final String id = UUID.randomUUID().toString();
    private final String endpoint;
    private final Path folder;
    private final List<StoreNode> nodes = new ArrayList<>();
    private Duration elapsed = Duration.ZERO;

    StoreCluster(String endpoint, Path folder) {
        this.endpoint = endpoint;
        this.folder = folder;
    }

    /** What the keys of all its objects begin with. */
    String root() {
        return "sandglass/" + id + "/";
    }

    /** A further node, whose agent has these flags and trusts the others' engine. */
    StoreNode newNode(String... flags) throws IOException {
        String listed = "--bucket-trusted-engine=" + StoreNode.digestOfEngine(folder);
        return newWaryNode(Stream.concat(Stream.of(listed), Stream.of(flags)).toArray(String[]::new));
    }

    /** A further node, whose agent lists no engine. */
    StoreNode newWaryNode(String... flags) throws IOException {
        return open(id, flags);
    }

    /** A node of another cluster, whose ID is the beginning of this one's. */
    StoreNode newStranger() throws IOException {
        return open(id.substring(0, 8));
    }

    private StoreNode open(String clusterId, String... flags) throws IOException {
        List<String> all = new ArrayList<>(
                List.of("--bucket=" + TestBucket.NAME, "--bucket-endpoint=" + endpoint, "--snapshot-disk-reserve=0"));
        all.addAll(List.of(flags));
        StoreNode node = StoreNode.open(
                folder.resolve("node" + nodes.size()),
                clusterId,
                () -> Instant.now().plus(elapsed),
                all);
        nodes.add(node);
        return node;
    }

    void setClockAhead(Duration ofRealTime) {
        elapsed = ofRealTime;
    }

    /** The key of the runsc of each engine in the bucket. */
    List<String> runscObjects(TestBucket bucket) {
        return bucket.objects(root() + "engines/").stream()
                .filter(key -> key.endsWith("/runsc"))
                .toList();
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.store().close());
    }
}
