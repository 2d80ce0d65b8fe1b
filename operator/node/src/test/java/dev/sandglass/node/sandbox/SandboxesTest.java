package dev.sandglass.node.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import dev.sandglass.node.watch.PodId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxesTest {
    private static final PodId POD = new PodId("team", "box", "uid");

    @ParameterizedTest
    @CsvSource({"restore-interrupted, RestoreInterrupted, false", "restore-error, RestoreFailed, true"})
    void onlyARealFailureOfARestoreOutlastsItsSandbox(String mark, String reason, boolean lasts, @TempDir Path folder)
            throws IOException {
        Host host = new Host(folder, List.of());
        Sandboxes sandboxes = Sandboxes.load(folder, host, folder, new EngineStore(folder, host));
        sandboxes.save(restoring("first", 1));
        Files.createFile(folder.resolve("first").resolve(mark));
        assertThat(sandboxes.failureOf(POD).map(report -> report.failure().reason()))
                .contains(reason);

        sandboxes.save(restoring("second", 2));

        assertThat(sandboxes.failureOf(POD).isPresent()).isEqualTo(lasts);
    }

    @Test
    void creationThatFailedLeavesNoFileOnceContainerdHasLetGoOfIt(@TempDir Path node) throws IOException {
        Host host = new Host(node, List.of());
        Sandboxes sandboxes = Sandboxes.load(node.resolve("sandboxes"), host, node, new EngineStore(node, host));
        sandboxes.save(new SandboxRecord("lost", POD, "/root", "/bundle", "engine", List.of(), null, null, null));
        Path bundle = Files.createDirectory(node.resolve("bundle"));
        Path root = Files.createDirectory(node.resolve("root"));
        for (String file : List.of("runsc-lost.sock", "lost_sandbox:lost.lock", "runsc-other.sock")) {
            Files.createFile(root.resolve(file));
        }

        sandboxes.forgetEnded(record -> false);
        assertThat(FileTree.list(root)).hasSize(3);

        Files.delete(bundle);
        sandboxes.forgetEnded(record -> false);
        assertThat(FileTree.list(root)).containsExactly(root.resolve("runsc-other.sock"));
        assertThat(node.resolve("sandboxes")).isEmptyDirectory();
    }

    @Test
    void reportNamesTheContainersThatLackTheirFiles(@TempDir Path folder) throws IOException {
        Host host = new Host(folder, List.of());
        Sandboxes sandboxes = Sandboxes.load(folder, host, folder, new EngineStore(folder, host));
        SandboxRecord record = restoring("id", 1);
        NodeReport report = record.firstReport();
        RestoreMarks marks = sandboxes.marksOf(record);
        sandboxes.save(record, plan(folder, new LaunchPlan.FromMemory(folder, 2)));
        assertThat(sandboxes.withRestoring(record, report).restoring()).isNull();

        sandboxes.save(record, plan(folder, new LaunchPlan.FromFiles()));
        assertThat(sandboxes.withRestoring(record, report).restoring())
                .isEqualTo(new NodeReport.Restoring(List.of("main"), false));

        marks.markFilled("main");
        Closeable restart = marks.markWaiting("main");
        assertThat(sandboxes.withRestoring(record, report).restoring())
                .isEqualTo(new NodeReport.Restoring(List.of("main"), true));

        restart.close();
        assertThat(sandboxes.withRestoring(record, report).restoring()).isNull();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", "{}", "{\"id\": \"cut sho", "\0\0"})
    void engineOfASandboxWithALostOrDamagedRecordIsStillInUse(String text, @TempDir Path folder) throws IOException {
        Host host = new Host(folder, List.of());
        EngineStore engines = new EngineStore(folder, host);
        String hex = "a".repeat(64);
        Sandboxes.load(folder, host, folder, engines)
                .save(restoring("id", 1), plan(Path.of("/engines", hex), new LaunchPlan.FromImages()));
        Path record = folder.resolve("id/record.json");
        Files.delete(record);
        if (text != null) {
            Files.writeString(record, text);
        }

        assertThat(Sandboxes.load(folder, host, folder, engines).enginesInUse()).containsExactly("sha256:" + hex);
        assertThat(folder.resolve("id/plan")).exists();
    }

    @Test
    void damagedPlanOrStrayFileDoesNotStopTheAgent(@TempDir Path folder) throws IOException {
        Host host = new Host(folder, List.of());
        Path plan = Files.write(Files.createDirectory(folder.resolve("id")).resolve("plan"), new byte[] {-1});
        Files.createFile(folder.resolve("stray"));

        assertThat(Sandboxes.load(folder, host, folder, new EngineStore(folder, host))
                        .enginesInUse())
                .isEmpty();
        assertThat(plan).exists();
    }

    private static LaunchPlan plan(Path engine, LaunchPlan.Start start) {
        return new LaunchPlan(new Engine(engine, "digest", "version", 1), List.of(), null, false, start);
    }

    private static SandboxRecord restoring(String id, long startTicks) {
        var origin = new SandboxRecord.Origin("saved", "uid", Set.of("main"));
        var sentry = new HostProcess(Integer.MAX_VALUE, startTicks);
        return new SandboxRecord(
                id, POD, "/root", "/bundle", "engine", List.of(), origin, sentry, new NodeReport(id, null));
    }
}
