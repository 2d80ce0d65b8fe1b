package dev.sandglass.node.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineStoreTest {
    private static final byte[] HOOK = {1, 2, 3, 4};
    private static final byte[] SENTRY = FakeSentry.build(FakeSentry.FUNCTIONS);

    @TempDir
    Path root;

    private Host node;
    private EngineStore store;

    @BeforeEach
    void createNode() throws IOException {
        node = new Host(root, List.of("sh", "-c", "echo runsc version release-20260817.0"));
        store = new EngineStore(root.resolve("engines"), node);
        put("image/runsc", SENTRY);
    }

    private Path put(String path, byte[] content) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        return Files.write(root.resolve(path), content);
    }

    private EngineSource choose(String choice) throws IOException {
        return EngineSource.choose(choice, node, root.resolve("image/runsc"));
    }

    @Test
    void nodesRunscIsPreferredCopiedAndNeverTouched() throws IOException {
        assertThat(choose("auto").name()).isEqualTo("the image's runsc");
        Path original = put("usr/bin/runsc", SENTRY);
        assertThat(choose("auto").name()).isEqualTo("the node's /usr/bin/runsc");
        assertThat(choose("image").name()).isEqualTo("the image's runsc");

        Engine engine = store.build(choose("auto"), HOOK);

        assertThat(original).hasBinaryContent(SENTRY);
        assertThat(engine.runsc()).isExecutable().binaryContent().hasSizeGreaterThan(SENTRY.length);
        assertThat(engine.version()).isEqualTo("release-20260817.0");
        assertThat(store.build(choose("auto"), HOOK)).isEqualTo(engine);
        assertThat(store.build(choose("auto"), new byte[] {9}).digest()).isNotEqualTo(engine.digest());
    }

    @Test
    void sidecarSentryIsGraftedInPlaceOfRunscAndItsFolderComesAlong() throws IOException {
        put("opt/gvisor/runsc", SENTRY);
        put("opt/gvisor/gvisor-bin/gvisor_sentry", SENTRY);
        put("opt/gvisor/gvisor-bin/checkpointgofer", HOOK);
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("usr/local/bin")).resolve("runsc"), Path.of("/opt/gvisor/runsc"));

        Engine engine = store.build(choose("auto"), HOOK);

        assertThat(engine.runsc()).hasBinaryContent(SENTRY);
        assertThat(engine.folder().resolve("gvisor-bin/gvisor_sentry"))
                .binaryContent()
                .hasSizeGreaterThan(SENTRY.length);
        assertThat(engine.folder().resolve("gvisor-bin/checkpointgofer"))
                .isExecutable()
                .hasBinaryContent(HOOK);
    }

    @Test
    void refusalNamesTheFileAndLeavesNothingBehind() throws IOException {
        put("usr/bin/runsc", SENTRY);
        put("usr/bin/gvisor-bin/gvisor_sentry", Arrays.copyOf(SENTRY, 100));

        assertThatThrownBy(() -> store.build(choose("auto"), HOOK))
                .hasMessageContainingAll(
                        "gvisor-bin/gvisor_sentry beside the node's /usr/bin/runsc", "truncated", "agent.runsc=image");
        assertThat(root.resolve("engines")).isEmptyDirectory();
        assertThatThrownBy(() -> choose("/opt/none")).hasMessage("the node's /opt/none does not exist");
    }

    @Test
    void runscThatWasCopiedWithoutItsSentryIsToldOfTheFolder() throws IOException {
        put("usr/bin/runsc", FakeSentry.build(List.of("main.main")));

        assertThatThrownBy(() -> store.build(choose("auto"), HOOK)).hasMessageContaining("its folder gvisor-bin");
    }

    @Test
    void onlyNeededEnginesAreRetained() throws IOException {
        Engine old = store.build(choose("image"), HOOK);
        Engine current = store.build(choose("image"), new byte[] {9});

        store.retain(Set.of(current.digest()));

        assertThat(store.find(old.digest())).isEmpty();
        assertThat(FileTree.list(root.resolve("engines"))).containsExactly(current.folder());
    }

    @Test
    void kvmIsRefusedWithAWayOut() {
        assertThatThrownBy(() -> Platform.parse("kvm"))
                .hasMessageContainingAll("not supported", "use systrap or ptrace");
    }
}
