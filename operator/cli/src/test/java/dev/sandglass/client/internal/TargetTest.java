package dev.sandglass.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.kubeconfig.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** These only read a configuration, and send nothing. */
@Isolated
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
    void propertiesOfFabric8ChooseTheServerAndTheNamespaceButNeverDropAnImpersonation() throws IOException {
        String text = """
                current-context: c
                contexts: [{name: c, context: {cluster: c, user: u, namespace: own}}]
                clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]
                users: [{name: u, user: {%s}}]
                """;
        Path file = Files.writeString(folder.resolve("kubeconfig"), text.formatted("token: t"));
        Target usual = new Target(null, null, null, false);
        Properties before = (Properties) System.getProperties().clone();
        try {
            System.setProperty("kubeconfig", file.toString());
            System.setProperty("kubernetes.namespace", "other");
            assertThat(aimOf(usual)).isEqualTo("https://127.0.0.1:1 other");

            System.setProperty("kubernetes.master", "https://127.0.0.1:2");
            assertThat(aimOf(usual)).isEqualTo("https://127.0.0.1:2 other");
            assertThat(aimOf(new Target(file, null, null, false))).isEqualTo("https://127.0.0.1:1 own");

            Files.writeString(file, text.formatted("as: ann"));
            assertThatThrownBy(usual::connect).hasMessageContaining("cannot be used with kubernetes.master");
            System.setProperty("kubernetes.auth.tryKubeConfig", "false");
            assertThat(aimOf(usual)).isEqualTo("https://127.0.0.1:2 other");
        } finally {
            System.setProperties(before);
        }
    }

    private static String aimOf(Target target) {
        try (Connection connection = target.connect()) {
            return connection.server() + " " + connection.namespace();
        }
    }

    @Test
    void missingKubeconfigIsNotReplacedByAnother() {
        assertThatThrownBy(new Target(folder.resolve("none"), null, null, false)::connect)
                .hasMessageContaining("is not a file");
    }
}
