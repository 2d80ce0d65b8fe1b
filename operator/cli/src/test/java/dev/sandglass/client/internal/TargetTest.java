package dev.sandglass.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.SandglassException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** These only read a configuration, and send nothing. */
class TargetTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"", "apiVersion: v1\nkind: Config\n", "users: [{token: hunter2"})
    void kubeconfigWithoutAClusterIsRefusedAndNotQuoted(String content) throws IOException {
        Path file = Files.writeString(folder.resolve("kubeconfig"), content);

        assertThatThrownBy(new Target(file, null, null, false)::connect)
                .isInstanceOfSatisfying(
                        SandglassException.class, e -> assertThat(e.reason()).isEqualTo("InvalidConfig"))
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void missingKubeconfigIsNotReplacedByAnother() {
        assertThatThrownBy(new Target(folder.resolve("none"), null, null, false)::connect)
                .hasMessageContaining("is not a file");
    }
}
