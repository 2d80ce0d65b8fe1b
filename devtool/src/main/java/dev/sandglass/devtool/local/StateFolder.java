package dev.sandglass.devtool.local;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Sha256;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The folder that holds all files of one cluster. Its path also names the cluster's cgroups. */
public record StateFolder(Path folder) {
    public static StateFolder at(Path folder) throws IOException {
        File canonical = folder.toFile().getCanonicalFile();
        return new StateFolder(canonical.toPath());
    }

    /** For root alone. Every machine sees it as /run/cluster. */
    public Path internals() {
        return folder.resolve("internals");
    }

    Path machine(String name) {
        return internals().resolve("machines").resolve(name);
    }

    Path kubeconfig() {
        return folder.resolve("kubeconfig");
    }

    Path logs() {
        return folder.resolve("log");
    }

    public Cgroups cgroups() throws IOException {
        return Cgroups.named("sandglass-" + Sha256.shortOf(folder.toString()));
    }

    /** Ends the cluster, in whatever state it is. Its mounts and networks go with its processes. The logs stay. */
    void destroy() throws IOException {
        cgroups().destroy();
        for (String name : List.of("internals", "bin", "lib", "env", "kubeconfig")) {
            Disk.deleteTree(folder.resolve(name));
        }
    }
}
