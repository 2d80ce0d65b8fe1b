package dev.sandglass.node.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RebuilderTest {
    @TempDir
    Path root;

    private Host node;
    private EngineStore elsewhere;
    private Rebuilder rebuilder;

    @BeforeEach
    void createNodes() throws IOException {
        node = new Host(root, List.of("sh", "-c", "echo >>" + root.resolve("builds") + "; echo runsc version 1"));
        elsewhere = new EngineStore(root.resolve("elsewhere"), node);
        rebuilder = new Rebuilder(
                new EngineStore(root.resolve("engines"), node),
                Stream.of("missing", "own", "image")
                        .<Rebuilder.Gvisor>map(name -> () -> gvisor(name))
                        .toList());
        for (String name : List.of("own", "image", "foreign")) {
            List<String> functions = new ArrayList<>(FakeSentry.FUNCTIONS);
            functions.add("gvisor.dev/gvisor/pkg/sentry/kernel.(*Timekeeper).endRestore");
            Path sidecars = Files.createDirectories(root.resolve(name).resolve("gvisor-bin"));
            Files.write(sidecars.resolve("gvisor_sentry"), FakeSentry.build(functions));
            Files.writeString(sidecars.resolve("helper"), name);
            Files.writeString(sidecars.resolveSibling("runsc"), "runsc");
        }
    }

    private EngineSource gvisor(String name) throws IOException {
        return EngineSource.choose("/" + name + "/runsc", node, root);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "image"})
    void engineOfATrustedGvisorIsRebuiltWithTheHookOfAnyRelease(String gvisor) throws IOException {
        List<String> digests = new ArrayList<>();
        digests.add(elsewhere.build(gvisor(gvisor), NativePrograms.hook()).digest());
        for (ReleasedEngines.Hook hook : ReleasedEngines.load().hooks()) {
            digests.add(elsewhere.build(gvisor(gvisor), hook.bytes(), hook.graft(), any -> false));
        }

        assertThat(digests).doesNotHaveDuplicates();
        for (String digest : digests) {
            assertThat(Digests.ofTree(rebuilder.rebuild(digest).orElseThrow().folder()))
                    .isEqualTo(digest);
        }
        assertThat(FileTree.list(root.resolve("engines"))).hasSameSizeAs(digests);
    }

    @Test
    void engineWithAnotherHelperOrAnUnknownHookIsNotRebuilt() throws IOException {
        assertThat(rebuilder.rebuild(elsewhere
                        .build(gvisor("foreign"), NativePrograms.hook())
                        .digest()))
                .isEmpty();
        assertThat(rebuilder.rebuild(
                        elsewhere.build(gvisor("own"), new byte[] {1}).digest()))
                .isEmpty();
        assertThat(root.resolve("engines")).isEmptyDirectory();
    }

    @Test
    void secondRefusalBuildsNothingUntilAGvisorChanges() throws IOException {
        String digest =
                elsewhere.build(gvisor("foreign"), NativePrograms.hook()).digest();
        assertThat(rebuilder.rebuild(digest)).isEmpty();
        Files.delete(root.resolve("builds"));

        assertThat(rebuilder.rebuild(digest)).isEmpty();
        assertThat(root.resolve("builds")).doesNotExist();

        Files.writeString(root.resolve("own/gvisor-bin/helper"), "foreign");
        assertThat(rebuilder.rebuild(digest)).isPresent();
    }
}
