package dev.sandglass.e2e.local;

import dev.sandglass.e2e.host.Disk;
import dev.sandglass.e2e.host.Sha256;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The folder that holds all files of one cluster. Its path also names the cluster's cgroups. */
record State(Path folder) {
    static State at(Path folder) throws IOException {
        File canonical = folder.toFile().getCanonicalFile();
        return new State(canonical.toPath());
    }

    /** For root alone. Every machine sees it as /run/cluster. */
    Path internals() {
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

    Cgroups cgroups() throws IOException {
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
