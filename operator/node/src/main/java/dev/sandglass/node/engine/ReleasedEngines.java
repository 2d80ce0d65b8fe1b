package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What the memory snapshots of earlier releases need, as {@code released.json} records it.
 *
 * @param hooks as compiled, since another compiler makes other bytes of the same source
 * @param engines where each comes from, by digest: those of earlier images, whose gVisor this image no longer has
 */
public record ReleasedEngines(List<Hook> hooks, Map<String, String> engines) {
    /**
     * One build of a hook.
     *
     * @param graft the {@link Graft#REVISION} of its release
     * @param code in Base64
     */
    public record Hook(String origin, int graft, String code) {
        byte[] bytes() {
            return Base64.getDecoder().decode(code);
        }
    }

    public static ReleasedEngines load() throws IOException {
        try (InputStream in = Objects.requireNonNull(ReleasedEngines.class.getResourceAsStream("released.json"))) {
            return Json.read(new String(in.readAllBytes(), UTF_8), ReleasedEngines.class);
        }
    }
}
