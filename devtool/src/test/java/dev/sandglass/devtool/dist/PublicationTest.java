package dev.sandglass.devtool.dist;

import static dev.sandglass.devtool.dist.Checkout.VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublicationTest {
    private static final String TAG = "v" + VERSION;

    @TempDir
    Path root;

    private Distribution distribution;

    @BeforeEach
    void copyCheckout() throws IOException {
        distribution = Checkout.in(root);
    }

    @ParameterizedTest
    @CsvSource({
        "ghcr.io/Some-Owner, ghcr.io/some-owner",
        "127.0.0.1:5000/a/b_c, 127.0.0.1:5000/a/b_c",
        "registry:5000/a, registry:5000/a",
        "localhost/a, localhost/a"
    })
    void imageIsUnderTheOwnerInLowerCase(String registry, String expected) throws IOException {
        assertThat(Publication.of(distribution, TAG, registry).image()).isEqualTo(expected + "/sandglass:" + VERSION);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "ghcr.io", "ghcr.io/", "owner/team", "oci://ghcr.io/a", "ghcr.io/a b", "ghcr.io/a\nb: c"})
    void registryWithoutAHostAndAnOwnerIsRefused(String registry) {
        assertThatThrownBy(() -> Publication.of(distribution, TAG, registry))
                .hasMessageContaining("REGISTRY \"" + registry + "\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", VERSION, "v1.2.3"})
    void tagOfAnotherVersionIsRefused(String tag) {
        assertThatThrownBy(() -> Publication.of(distribution, tag, "ghcr.io/a"))
                .hasMessageContainingAll("TAG \"" + tag + "\"", "use " + TAG);
    }

    @ParameterizedTest
    @ValueSource(strings = {"version", "appVersion"})
    void chartOfAnotherVersionIsRefused(String field) throws IOException {
        Path chart = root.resolve("helm/sandglass/Chart.yaml");
        Disk.write(chart, Files.readString(chart).replace(field + ": " + VERSION, field + ": 1.0.0"));

        assertThatThrownBy(() -> Publication.of(distribution, TAG, "ghcr.io/a"))
                .hasMessageContaining("Chart.yaml has the " + field + " \"1.0.0\"");
    }

    @Test
    void pythonClientOfAnotherVersionIsRefused() throws IOException {
        Path project = root.resolve(Checkout.PYTHON_PROJECT);
        Disk.write(project, Files.readString(project).replace(VERSION, "1.0.0"));

        assertThatThrownBy(() -> Publication.of(distribution, TAG, "ghcr.io/a"))
                .hasMessageContainingAll("pyproject.toml", "write version = \"" + VERSION);
    }
}
