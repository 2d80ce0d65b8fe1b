package dev.sandglass.node.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeFoldersTest {
    @TempDir
    Path root;

    @BeforeEach
    void install() throws IOException {
        for (String folder : List.of("run/sandboxes", "data/bin", "data/engines/a", "data/snapshots", "proc/1")) {
            Files.createDirectories(root.resolve(folder));
        }
        Files.writeString(root.resolve("proc/1/mounts"), "/dev/a / ext4 rw 0 0\n");
    }

    private void uninstall(String data) throws IOException {
        new NodeFolders(Path.of(data), Path.of("/run")).deleteFrom(new Host(root, List.of()));
    }

    @Test
    void foldersWithNothingElseGo() throws IOException {
        uninstall("/data");

        assertThat(FileTree.list(root)).containsExactly(root.resolve("proc"));
    }

    @Test
    void filesOfOthersStay() throws IOException {
        Path other = Files.createFile(root.resolve("data/other"));

        uninstall("/data");

        assertThat(FileTree.list(root.resolve("data"))).containsExactly(other);
    }

    @Test
    void targetOfALinkStays() throws IOException {
        Files.createSymbolicLink(root.resolve("link"), Path.of("/data"));

        uninstall("/link");

        assertThat(root.resolve("data")).isEmptyDirectory();
    }

    @Test
    void mountPointStays() throws IOException {
        Files.writeString(root.resolve("proc/1/mounts"), "/dev/b /data ext4 rw 0 0\n");

        uninstall("/data");

        assertThat(root.resolve("data")).isEmptyDirectory();
    }
}
