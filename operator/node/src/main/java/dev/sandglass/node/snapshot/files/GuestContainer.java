package dev.sandglass.node.snapshot.files;

import java.nio.file.Path;
import java.util.List;

/**
 * One container of a sandbox.
 *
 * @param bundle the node's path of its OCI bundle
 * @param runsc the sandbox's engine, with its global flags
 */
public record GuestContainer(String id, Path bundle, List<String> runsc) {
    public GuestContainer {
        runsc = List.copyOf(runsc);
    }
}
