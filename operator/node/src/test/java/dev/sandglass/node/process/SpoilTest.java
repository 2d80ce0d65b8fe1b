package dev.sandglass.node.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SpoilTest {
    @Test
    void writesFailInTheFolderAndNowhereElse(@TempDir Path folder) throws Exception {
        NativePrograms programs = NativePrograms.installIn(folder.resolve("programs"));
        Path staged = Files.createDirectory(folder.resolve("draft"));
        Process writer =
                new ProcessBuilder("sh", "-c", """
                        exec 3>draft/pages 4>other; echo before >&3; echo open
                        read -r go; echo after >&4; echo after >&3 || echo failed""").directory(folder.toFile()).start();
        try (var said = writer.inputReader()) {
            assertThat(said.readLine()).isEqualTo("open");

            Process spoil = new ProcessBuilder(
                            programs.host().toString(), "spoil", Long.toString(writer.pid()), staged.toString())
                    .start();
            assertThat(spoil.waitFor()).isZero();
            writer.getOutputStream().close();

            assertThat(said.readLine()).isEqualTo("failed");
        }
        assertThat(staged).isEmptyDirectory();
        assertThat(folder.resolve("other")).hasContent("after");
    }
}
