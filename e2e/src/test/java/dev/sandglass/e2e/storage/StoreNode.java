package dev.sandglass.e2e.storage;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.node.engine.Digests;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.snapshot.data.SnapshotId;
import dev.sandglass.node.snapshot.data.StoredSnapshot;
import dev.sandglass.node.snapshot.store.SnapshotStore;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import dev.sandglass.node.snapshot.store.StorageOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** One agent's store and engines, in a folder that stands for its node. */
record StoreNode(Path folder, EngineStore engines, SnapshotStore store) {
    static final Map<String, String> FACTS = Map.of("type", "Memory");

    static StoreNode open(Path folder, String cluster, InstantSource clock, List<String> flags) throws IOException {
        var options = new StorageOptions(TestBucket.CREDENTIALS);
        new CommandLine(options).setOverwrittenOptionsAllowed(true).parseArgs(flags.toArray(String[]::new));
        var engines = new EngineStore(folder.resolve("engines"), new Host(folder, List.of()));
        return new StoreNode(
                folder,
                engines,
                SnapshotStore.open(
                        options,
                        folder.resolve("snapshots"),
                        engines,
                        new Rebuilder(engines, List.of()),
                        cluster,
                        clock));
    }

    /** Gives the node an engine that no other can rebuild. */
    Engine engine() throws IOException {
        return engines.receive(digestOfEngine(folder), StoreNode::writeEngine).orElseThrow();
    }

    static String digestOfEngine(Path scratch) throws IOException {
        writeEngine(scratch.resolve("sample"));
        return Digests.ofTree(scratch.resolve("sample"));
    }

    private static void writeEngine(Path into) throws IOException {
        Disk.write(into.resolve("runsc"), "program");
        Disk.write(into.resolve("gvisor-bin/gvisor_sentry"), "sentry");
        Disk.write(into.resolve("engine.json"), "{\"version\":\"v1\",\"controlAddress\":4096}");
    }

    StoredSnapshot capture(SnapshotId id, String content) throws IOException {
        try (StagedSnapshot staged = store.begin(id)) {
            Files.writeString(staged.folder().resolve("pages.img"), content);
            return staged.commit(FACTS, engine());
        }
    }

    List<Path> snapshotFiles() throws IOException {
        return FileTree.filesUnder(folder.resolve("snapshots"));
    }
}
