package dev.sandglass.node.install.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigDumpTest {
    @ParameterizedTest
    @CsvSource({"v1.7.24, dump", "v2.0.2, migrate", "2.0.5-k3s1, migrate", "v2.1.0, dump", "v2.2.0, dump"})
    void releaseIsAskedWithTheVerbThatShowsAllSettings(String version, String verb, @TempDir Path folder)
            throws IOException {
        Path program = folder.resolve("containerd");
        String script = """
                #!/bin/sh
                if [ "$1" = --version ]; then echo containerd github.com/containerd/containerd/v2 %s; else echo "verb = '$4'"; fi
                """;
        FileTree.replace(program, script.formatted(version).getBytes(UTF_8), FileTree.EXECUTABLE);

        ConfigDump dump = ConfigDump.of(new Host(Path.of("/"), List.of()), program, folder.resolve("config.toml"));

        assertThat(dump.settings().path("verb").asText()).isEqualTo(verb);
    }
}
