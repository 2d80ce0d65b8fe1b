package dev.sandglass.devtool.image;

import java.io.IOException;
import java.nio.file.Path;

/** Small image archives of each format. */
public final class Archives {
    public static final String DIGEST = "sha256:" + "ab".repeat(32);
    static final String BLOB = "blobs/sha256/" + "ab".repeat(32);

    private Archives() {}

    public static Path oci(Path file) throws IOException {
        Layer.writeTar(file, tar -> {
            tar.text(BLOB, "the manifest");
            tar.text("index.json", "{\"manifests\":[{\"digest\":\"" + DIGEST + "\"}]}");
        });
        return file;
    }

    public static Path docker(Path file) throws IOException {
        Layer.writeTar(file, tar -> {
            tar.text("one.tar", "a layer");
            tar.link("two/layer.tar", "../one.tar");
            tar.text("manifest.json", "[{\"RepoTags\":[\"a:1\",\"b:2\"],\"Layers\":[\"two/layer.tar\"]}]");
        });
        return file;
    }
}
