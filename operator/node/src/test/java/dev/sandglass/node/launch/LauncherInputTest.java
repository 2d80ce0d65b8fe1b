package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import dev.sandglass.node.process.Host;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the launcher and the agent do with input that is damaged or too long. */
@Timeout(120)
class LauncherInputTest {
    @TempDir
    Path folder;

    private LauncherNode node;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
    }

    @Test
    void parsersSurviveMutantsOfTheirInput() throws Exception {
        int rounds = 20_000;
        Path errors = folder.resolve("errors");
        Process fuzz = new ProcessBuilder(Sanitized.build("fuzz").toString(), Integer.toString(rounds))
                .redirectError(errors.toFile())
                .start();

        List<String> accepted = fuzz.inputReader(UTF_8).lines().toList();

        assertThat(fuzz.waitFor()).as(() -> tail(errors)).isZero();
        assertThat(accepted)
                .hasSize(4)
                .allSatisfy(line -> assertThat(Integer.parseInt(line.replaceAll("\\D", "")))
                        .as(line)
                        .isBetween(rounds / 20, rounds * 19 / 20));
    }

    private static String tail(Path file) {
        String text = contentOf(file.toFile(), ISO_8859_1);
        return text.substring(Math.max(0, text.length() - 5000));
    }

    @Test
    void inputPastALimitIsRefused() throws Exception {
        node.bundle("app", "pod");
        node.plan("pod", "flag --" + "long".repeat(3000));
        assertThat(node.run("app", "exec", "app").loggedError()).endsWith("plan: File too large");

        node.bundle("many", "pod");
        assertThat(node.run("many", Collections.nCopies(100, "exec").toArray(String[]::new))
                        .loggedError())
                .contains("more than 64 arguments");

        InputStream endless = new ByteArrayInputStream(new byte[1 << 20]);
        assertThatThrownBy(new LauncherCall(endless, OutputStream.nullOutputStream())::line)
                .hasMessageContaining("longer than 4096 bytes");
        assertThat(endless.available()).as("bytes left unread").isGreaterThan(1_000_000);
    }

    @Test
    void bundlePastItsLimitIsRefusedUnread() throws IOException {
        Files.write(folder.resolve("config.json"), new byte[(1 << 20) + 1]);
        Host host = new Host(Path.of("/"), List.of());

        assertThatThrownBy(() -> SandboxConfig.read(host, folder)).hasMessageContaining("larger than 1 MiB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../pod", "", "pod/.."})
    void sandboxIdThatCouldLeaveItsFolderIsRefused(String sandbox) throws Exception {
        node.bundle("app", sandbox);

        assertThat(node.run("app", "create", "app").loggedError()).contains("names no sandbox");
    }
}
