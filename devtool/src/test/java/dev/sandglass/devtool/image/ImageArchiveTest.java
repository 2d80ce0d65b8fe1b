package dev.sandglass.devtool.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageArchiveTest {
    private static final String NAME = "example.com/owner/sandglass:1";

    @TempDir
    Path folder;

    @Test
    void ociImageGetsTheNameAndKeepsItsDigest() throws IOException {
        Path copy = copyAndUnpack(Archives.oci(folder.resolve("in.tar")));

        assertThat(ImageArchive.read(copy).digest()).contains(Archives.DIGEST);
        assertThat(folder.resolve(Archives.BLOB)).hasContent("the manifest");
        assertThat(folder.resolve("index.json"))
                .content()
                .contains("\"org.opencontainers.image.ref.name\":\"" + NAME + "\"");
    }

    @Test
    void dockerImageGetsTheNameAndKeepsItsLinkedLayers() throws IOException {
        Path copy = copyAndUnpack(Archives.docker(folder.resolve("in.tar")));

        assertThat(ImageArchive.read(copy).digest()).isEmpty();
        assertThat(folder.resolve("two/layer.tar")).isSymbolicLink().hasContent("a layer");
        assertThat(folder.resolve("manifest.json"))
                .hasContent("[{\"RepoTags\":[\"" + NAME + "\"],\"Layers\":[\"two/layer.tar\"]}]");
    }

    @Test
    void archiveOfBothFormatsKeepsNoOldName() throws IOException {
        Path both = folder.resolve("in.tar");
        Layer.writeTar(both, tar -> {
            tar.text("index.json", "{\"manifests\":[{\"annotations\":{\"io.containerd.image.name\":\"old:1\"}}]}");
            tar.text("manifest.json", "[{\"RepoTags\":[\"old:1\"]}]");
        });

        copyAndUnpack(both);

        assertThat(folder.resolve("index.json")).content().contains(NAME).doesNotContain("old:1");
        assertThat(folder.resolve("manifest.json")).content().contains(NAME).doesNotContain("old:1");
    }

    @Test
    void fileThatIsNotOneImageIsNamedWithTheCause() throws IOException {
        Layer.writeTar(folder.resolve("none.tar"), tar -> tar.text("notes", "no image"));
        Layer.writeTar(folder.resolve("two.tar"), tar -> tar.text("manifest.json", "[{},{}]"));
        Disk.write(folder.resolve("text.tar"), "no archive\n".repeat(100));
        byte[] whole = Files.readAllBytes(Archives.docker(folder.resolve("whole.tar")));
        Files.write(folder.resolve("cut.tar"), Arrays.copyOf(whole, 515));

        assertRefused("missing.tar", "is not a file");
        assertRefused("none.tar", "holds 0 images");
        assertRefused("two.tar", "holds 2 images");
        assertRefused("text.tar", "is not a whole, uncompressed tar file");
        assertRefused("cut.tar", "is not a whole, uncompressed tar file");
    }

    private void assertRefused(String file, String cause) {
        assertThatThrownBy(() -> ImageArchive.read(folder.resolve(file)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(file + "\" " + cause);
    }

    private Path copyAndUnpack(Path archive) throws IOException {
        Path copy = ImageArchive.read(archive).copyAs(NAME, folder.resolve("copy.tar"));
        Command.of("tar", "--extract", "--file", copy).in(folder).output();
        return copy;
    }
}
