package dev.sandglass.devtool.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.devtool.host.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarFile;

/** A tar file with one image, in the OCI's format, in that of {@code docker save}, or in both. */
public final class ImageArchive {
    private static final String OCI_INDEX = "index.json";
    private static final String DOCKER_INDEX = "manifest.json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final JsonNode oci;
    private final JsonNode docker;

    private ImageArchive(Path file, JsonNode oci, JsonNode docker) {
        this.file = file;
        this.oci = oci;
        this.docker = docker;
    }

    public static ImageArchive read(Path file) {
        if (!Files.isRegularFile(file)) {
            throw unusable(file, "is not a file");
        }
        try (TarFile tar = new TarFile(file)) {
            var archive = new ImageArchive(file, index(tar, OCI_INDEX), index(tar, DOCKER_INDEX));
            int images = Math.max(archive.oci.path("manifests").size(), archive.docker.size());
            if (images != 1) {
                throw unusable(file, "holds %d images".formatted(images));
            }
            return archive;
        } catch (IOException e) {
            throw unusable(file, "is not a whole, uncompressed tar file (%s)".formatted(e.getMessage()));
        }
    }

    /** The digest that the image has in a registry. The old format of {@code docker save} has none. */
    public Optional<String> digest() {
        return Optional.ofNullable(oci.at("/manifests/0/digest").textValue());
    }

    /** Writes a copy that containerd imports as {@code name}, which starts with its registry. The digest stays. */
    public Path copyAs(String name, Path copy) throws IOException {
        try (TarFile tar = new TarFile(file);
                var out = new TarArchiveOutputStream(Files.newOutputStream(copy))) {
            out.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            out.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            for (TarArchiveEntry entry : tar.getEntries()) {
                if (is(entry, OCI_INDEX)) {
                    replace(out, entry, ociIndex(name));
                } else if (is(entry, DOCKER_INDEX)) {
                    replace(out, entry, dockerIndex(name));
                } else {
                    out.putArchiveEntry(entry);
                    try (InputStream content = tar.getInputStream(entry)) {
                        content.transferTo(out);
                    }
                }
                out.closeArchiveEntry();
            }
        }
        return copy;
    }

    private JsonNode ociIndex(String name) {
        JsonNode index = oci.deepCopy();
        index.withObject("/manifests/0/annotations")
                .put("io.containerd.image.name", name)
                .put("org.opencontainers.image.ref.name", name);
        return index;
    }

    private JsonNode dockerIndex(String name) {
        JsonNode index = docker.deepCopy();
        ((ObjectNode) index.get(0)).putArray("RepoTags").add(name);
        return index;
    }

    private static void replace(TarArchiveOutputStream out, TarArchiveEntry entry, JsonNode index) throws IOException {
        byte[] bytes = index.toString().getBytes(UTF_8);
        entry.setSize(bytes.length);
        out.putArchiveEntry(entry);
        out.write(bytes);
    }

    private static JsonNode index(TarFile tar, String name) throws IOException {
        for (TarArchiveEntry entry : tar.getEntries()) {
            if (is(entry, name)) {
                return JSON.readTree(tar.getInputStream(entry));
            }
        }
        return JSON.missingNode();
    }

    private static boolean is(TarArchiveEntry entry, String name) {
        return entry.getName().equals(name) || entry.getName().equals("./" + name);
    }

    private static Failure unusable(Path file, String cause) {
        return new Failure(
                "the image archive \"%s\" %s; write one with `make release-image` or `docker save -o FILE NAME`"
                        .formatted(file, cause));
    }
}
