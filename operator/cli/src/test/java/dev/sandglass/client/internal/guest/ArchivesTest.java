package dev.sandglass.client.internal.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivesTest {
    private final List<String> warnings = new ArrayList<>();
    private final Archives archives = new Archives(warnings::add);

    @TempDir
    private Path folder;

    @Test
    void folderComesBackWithItsContentsLinksAndPrograms() throws IOException {
        Path source = folder.resolve("source");
        Path deep = Files.createDirectories(source.resolve("d".repeat(120)));
        Files.createDirectory(source.resolve("empty"));
        assertThat(Files.writeString(source.resolve("run"), "text").toFile().setExecutable(true))
                .isTrue();
        Files.createSymbolicLink(deep.resolve("link"), Path.of("../run"));
        var tar = new ByteArrayOutputStream();

        archives.pack(source, Archives.contents(source), tar);
        Path copy = unpack(tar.toByteArray());

        assertThat(copy.resolve("empty")).isEmptyDirectory();
        assertThat(copy.resolve("run")).isExecutable();
        assertThat(copy.resolve(source.relativize(deep)).resolve("link"))
                .isSymbolicLink()
                .hasContent("text");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside", "a/../../outside", "."})
    void nameOutsideTheFolderIsRefused(String name) {
        assertThatThrownBy(() -> unpack(tar(new TarArchiveEntry(name)))).hasMessageContaining("not inside the folder");
        assertThat(folder.resolve("outside")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "/", "other/..", "./../copy"})
    void linkThatMayLeadOutIsLeftOut(String target) throws IOException {
        var link = new TarArchiveEntry("link", TarConstants.LF_SYMLINK);
        link.setLinkName(target);

        assertThat(unpack(tar(link))).isEmptyDirectory();
        assertThat(warnings).singleElement().asString().contains("left out the link");
    }

    @Test
    void nothingIsWrittenThroughALink() throws IOException {
        var link = new TarArchiveEntry("link", TarConstants.LF_SYMLINK);
        link.setLinkName(folder.toString());

        Path copy = unpack(tar(link, new TarArchiveEntry("link/outside")));

        assertThat(copy.resolve("link/outside")).exists();
        assertThat(folder.resolve("outside")).doesNotExist();
    }

    @Test
    void folderWithFilesIsLeftAlone() throws IOException {
        Path mine =
                Files.writeString(Files.createDirectory(folder.resolve("copy")).resolve("file"), "mine");

        assertThatThrownBy(() -> unpack(tar(new TarArchiveEntry("file")))).hasMessageContaining("is not empty");
        assertThat(mine).hasContent("mine");
    }

    private Path unpack(byte[] tar) throws IOException {
        Path copy = folder.resolve("copy");
        archives.unpack(new ByteArrayInputStream(tar), copy);
        return copy;
    }

    private static byte[] tar(TarArchiveEntry... entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(bytes)) {
            for (TarArchiveEntry entry : entries) {
                tar.putArchiveEntry(entry);
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }
}
