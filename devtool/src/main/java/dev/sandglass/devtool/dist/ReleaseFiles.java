package dev.sandglass.devtool.dist;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Sha256;
import dev.sandglass.devtool.image.ImageArchive;
import java.io.IOException;
import java.nio.file.Path;

/** Writes the files of a release, which {@code scripts/publish.sh} then pushes as they are. */
public record ReleaseFiles(Distribution distribution, Publication publication, Path syft) {
    public void write(ImageArchive built, Path folder) throws IOException {
        String digest = built.digest()
                .orElseThrow(() -> new Failure(
                        "the image archive is not in the OCI's format; write it with `make release-image`"));
        Disk.deleteTree(folder);
        Disk.write(folder.resolve("image.txt"), publication.image() + "@" + digest + "\n");
        Path image = built.copyAs(publication.image(), folder.resolve(name("image", ".tar")));
        writeBillOfMaterials("image", "oci-archive", image);
        writeBillOfMaterials("command", "file", distribution.command(folder));
        distribution.chartWithImage(publication.repository(), folder);
        distribution.wheel(folder);
        // Last, so that a run that has failed leaves nothing that can be published.
        writeChecksums(folder);
    }

    private void writeBillOfMaterials(String part, String kind, Path file) {
        Command.of(syft, "scan", "--from", kind, file.getFileName())
                .with("--source-name", "sandglass-" + part, "--source-version", publication.version())
                .with("--output", "cyclonedx-json=" + name(part, ".cdx.json"))
                .env("SYFT_CHECK_FOR_APP_UPDATE", false)
                .in(file.resolveSibling(""))
                .output();
    }

    private static void writeChecksums(Path folder) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Path file : Disk.list(folder, "*")) {
            lines.append("%s  %s\n".formatted(Sha256.of(file), file.getFileName()));
        }
        Disk.write(folder.resolve("SHA256SUMS"), lines.toString());
    }

    private String name(String part, String ending) {
        return "sandglass-" + part + "-" + publication.version() + ending;
    }
}
