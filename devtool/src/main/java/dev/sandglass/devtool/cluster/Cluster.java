package dev.sandglass.devtool.cluster;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A running Kubernetes cluster whose nodes use containerd. */
public interface Cluster extends AutoCloseable {
    /** An administrator's kubeconfig that works from this machine. */
    Path kubeconfig();

    List<String> nodes();

    /** A command that runs as root on a node, with its standard input connected. */
    Command onNode(String node, String... command);

    /** Imports the images of a tar file into every node. */
    default void load(Path archive) {
        if (!Files.isRegularFile(archive)) {
            throw new Failure(
                    "IMAGE \"%s\" is not a file; write one with `docker save -o FILE NAME`".formatted(archive));
        }
        nodes().parallelStream()
                .forEach(node -> onNode(node, "ctr", "--namespace=k8s.io", "images", "import", "-")
                        .input(archive)
                        .output());
    }

    /** Removes what this object started, and leaves a cluster that it only attached to. */
    @Override
    void close() throws IOException;
}
