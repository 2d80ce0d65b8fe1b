package dev.sandglass.devtool.dist;

import static dev.sandglass.devtool.dist.Checkout.VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.image.Archives;
import dev.sandglass.devtool.image.ImageArchive;
import dev.sandglass.devtool.tools.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Packages a release and runs {@code publish.sh} on it, with scripts in place of syft and the registry's clients. */
class ReleaseFilesTest {
    private static final String IMAGE = "localhost/owner/sandglass:" + VERSION;
    private static final String CHART = "sandglass-" + VERSION + ".tgz";
    private static final String NOT_PUBLISHED = "echo 'manifest unknown' >&2; exit 1";

    @TempDir
    Path root;

    private Distribution distribution;
    private Path release;

    @BeforeEach
    void copyCheckout() throws IOException {
        distribution = Checkout.in(root);
        release = root.resolve("the release");
        program("syft", "for last; do :; done; test -f \"$4\" && echo \"$3 $4\" >\"${last#*=}\"");
        program("helm", "echo \"helm $1\" >>../calls; [ $1 = push ] || cp " + CHART + " \"$6\"");
    }

    @Test
    void chartRunsThePublishedImageByDefault() throws IOException {
        write();

        String rendered = Command.of(distribution.tools().path(Tool.HELM), "template", release.resolve(CHART))
                .with("--kube-version=1.34.0", "--show-only=templates/agent.yaml")
                .with("--show-only=templates/controller.yaml")
                .output();
        assertThat(rendered.lines().map(String::strip).filter(line -> line.startsWith("image:")))
                .hasSizeGreaterThan(1)
                .containsOnly("image: \"" + IMAGE + "\"");
        assertThat(release.resolve("image.txt")).hasContent(IMAGE + "@" + Archives.DIGEST);
    }

    @Test
    void checksumsCoverEveryFileAndNoneOfAnEarlierRun() throws IOException {
        Disk.write(release.resolve("sandglass-0.0.1.tgz"), "stale");

        write();

        assertThat(Command.of("sha256sum", "--check", "SHA256SUMS")
                        .in(release)
                        .output()
                        .lines()
                        .map(line -> line.replace(VERSION, "V").split(":", -1)[0]))
                .containsExactlyInAnyOrder(
                        "image.txt",
                        "sandglass-V.tgz",
                        "sandglass-1.2.3rc1-py3-none-any.whl",
                        "sandglass-command-V.tar.gz",
                        "sandglass-command-V.cdx.json",
                        "sandglass-image-V.tar",
                        "sandglass-image-V.cdx.json");
    }

    @Test
    void chartWhoseImageCannotBeSetLeavesNothingToPublish() throws IOException {
        Path values = root.resolve("helm/sandglass/values.yaml");
        Disk.write(values, Files.readString(values).replace("repository: sandglass", "repository: other"));

        assertThatThrownBy(this::write).hasMessageContaining("lacks the line \"repository: sandglass\"");
        assertPushesNothing(publish(NOT_PUBLISHED), "has no SHA256SUMS");
    }

    @ParameterizedTest
    @ValueSource(strings = {NOT_PUBLISHED, "cut -d@ -f2 image.txt"})
    void newOrEqualImageIsPushedBeforeTheChart(String inspect) throws IOException {
        write();

        assertThat(publish(inspect).stdout()).contains(IMAGE + "@" + Archives.DIGEST, "oci://localhost/owner/charts");
        assertThat(root.resolve("calls")).hasContent("skopeo copy\nskopeo copy\nhelm push\nhelm pull");
    }

    @Test
    void publishedVersionIsNeverMoved() throws IOException {
        write();

        assertPushesNothing(publish("echo sha256:other"), "already published as sha256:other");
        assertPushesNothing(publish("echo 'connection refused' >&2; exit 1"), "is published: connection refused");
    }

    @Test
    void changedFileIsNotPublished() throws IOException {
        write();
        Disk.write(release.resolve(CHART), "changed");

        assertPushesNothing(publish(NOT_PUBLISHED), "has changed");
    }

    private void assertPushesNothing(Result result, String cause) {
        assertThat(result.succeeded()).isFalse();
        assertThat(result.stderr()).contains(cause);
        assertThat(root.resolve("calls")).doesNotExist();
    }

    private void write() throws IOException {
        new ReleaseFiles(distribution, new Publication(VERSION, "localhost/owner"), root.resolve("bin/syft"))
                .write(ImageArchive.read(Archives.oci(root.resolve("built.tar"))), release);
    }

    private Result publish(String inspect) throws IOException {
        program("skopeo", "if [ $1 = inspect ]; then " + inspect + "; else echo \"skopeo $1\" >>../calls; fi");
        return Command.of(Project.find().resolve("scripts/publish.sh"), release)
                .env("PATH", root.resolve("bin") + ":" + System.getenv("PATH"))
                .run();
    }

    private void program(String name, String script) throws IOException {
        Disk.writeProgram(root.resolve("bin/" + name), "#!/bin/sh\n" + script + "\n");
    }
}
