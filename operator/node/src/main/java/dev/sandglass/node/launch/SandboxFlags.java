package dev.sandglass.node.launch;

import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.engine.Platform;
import dev.sandglass.node.host.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Chooses runsc's flags for a sandbox. A pod picks among them, and never supplies one. */
final class SandboxFlags {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String SPEC_VALIDATION = "restore-spec-validation";

    private final Host host;
    private final Map<String, Boolean> validatesSpecs = new ConcurrentHashMap<>();

    SandboxFlags(Host host) {
        this.host = host;
    }

    List<String> of(Engine engine, Platform platform, RuntimeRequest request) throws IOException {
        List<String> flags = new ArrayList<>(platform.flags());
        flags.add(request.loopbackOnly() ? "--network=none" : "--network=sandbox");
        // Without this, one open connection would fail a memory capture.
        flags.add("--net-disconnect-ok");
        // Newer releases compare the two pods, and would refuse other resources or a source that was itself restored.
        if (request.restoreFrom() != null && validatesSpecs(engine)) {
            flags.add("--" + SPEC_VALIDATION + "=ignore");
        }
        return flags;
    }

    private boolean validatesSpecs(Engine engine) throws IOException {
        Boolean known = validatesSpecs.get(engine.digest());
        if (known == null) {
            known = host.run(TIMEOUT, List.of(engine.runsc().toString(), "flags"))
                    .contains(SPEC_VALIDATION);
            validatesSpecs.put(engine.digest(), known);
        }
        return known;
    }
}
