package dev.sandglass.node.engine;

import java.nio.file.Path;

/**
 * A runsc with the clock hook.
 *
 * @param digest of all its files, as {@code sha256:HEX}
 * @param controlAddress where its sentry has the control page
 */
public record Engine(Path folder, String digest, String version, long controlAddress) {
    public Path runsc() {
        return folder.resolve(EngineSource.RUNSC);
    }
}
