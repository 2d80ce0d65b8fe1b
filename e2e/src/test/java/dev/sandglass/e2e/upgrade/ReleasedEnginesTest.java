package dev.sandglass.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.node.engine.EngineSource;
import dev.sandglass.node.engine.EngineStore;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.engine.ReleasedEngines;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engines that the last release's own code builds must stay within a node's reach. */
class ReleasedEnginesTest {
    private static final Tools TOOLS = Tools.ofUser();
    private static final Host MACHINE = new Host(Path.of("/"), List.of());
    private static final String BUILD = """
            import dev.sandglass.node.engine.*;
            import dev.sandglass.node.host.*;
            import java.nio.file.Path;

            class Build {
                public static void main(String[] arguments) throws Exception {
                    Host machine = new Host(Path.of("/"), java.util.List.of());
                    EngineSource gvisor = EngineSource.choose("image", machine, Path.of(arguments[0]));
                    EngineStore store = new EngineStore(Path.of(arguments[1]), machine);
                    System.out.print(store.build(gvisor, NativePrograms.hook()).digest());
                }
            }
            """;

    @TempDir
    Path scratch;

    @Test
    void engineOfTheReleasedImageIsTrusted() throws IOException {
        assertThat(ReleasedEngines.load().engines())
                .as("the engines in released.json")
                .containsKey(builtByTheRelease(TOOLS.oldStack().resolve("runsc")));
    }

    @Test
    void engineOfANodesOwnGvisorIsRebuiltByteForByte() throws IOException {
        for (Path folder : List.of(TOOLS.oldStack(), TOOLS.gvisor())) {
            Path runsc = folder.resolve("runsc");
            var rebuilder = new Rebuilder(
                    new EngineStore(scratch.resolve("rebuilt"), MACHINE),
                    List.of(() -> EngineSource.choose("image", MACHINE, runsc)));

            assertThat(rebuilder.rebuild(builtByTheRelease(runsc)))
                    .as("the release's engine of %s, from the hooks in released.json", runsc)
                    .isPresent();
        }
    }

    private String builtByTheRelease(Path runsc) throws IOException {
        Path agent = LastRelease.built().resolve("operator/node/target");
        return Command.of(Jvm.home().resolve("bin/java"), "--class-path", agent + "/agent.jar:" + agent + "/lib/*")
                .with(Disk.write(scratch.resolve("Build.java"), BUILD), runsc, scratch.resolve("released"))
                .output();
    }
}
