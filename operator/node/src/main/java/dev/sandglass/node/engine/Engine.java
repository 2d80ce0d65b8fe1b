package dev.sandglass.node.engine;

import java.nio.file.Path;

/**
 * A runsc with the clock hook.
 *
 * @param digest of all its files, as {@code sha256:HEX}
 * @param controlAddress where its sentry has the control page
 */
public record Engine(Path folder, String digest, String version, long controlAddress) {
    /** The digest of the engine to which a {@link #runsc} belongs. */
    public static String digestOf(Path runsc) {
        return "sha256:" + runsc.getName(runsc.getNameCount() - 2);
    }

    public Path runsc() {
        return folder.resolve(EngineSource.RUNSC);
    }
}
