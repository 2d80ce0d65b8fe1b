package dev.sandglass.node.engine;

import dev.sandglass.api.clock.ClockRequest;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Chooses runsc's flags for a sandbox. A pod picks among them, and never supplies one. */
public final class SandboxFlags {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Host host;
    private final Map<String, String> helpTexts = new ConcurrentHashMap<>();

    public SandboxFlags(Host host) {
        this.host = host;
    }

    public List<String> of(Engine engine, Platform platform, RuntimeRequest request) throws IOException {
        List<String> flags = new ArrayList<>(platform.flags());
        flags.add(request.loopbackOnly() ? "--network=none" : "--network=sandbox");
        // Without this, one open connection would fail a memory capture.
        flags.add("--net-disconnect-ok");
        // The pod's allowPrivilegeEscalation then decides, as under runc.
        if (knows(engine, "allow-suid")) {
            flags.add("--allow-suid");
        }
        // Later releases do this by default, and may drop the flag.
        if (knows(engine, "cpu-num-from-quota")) {
            flags.add("--cpu-num-from-quota");
        }
        // A restored pod that happens to get its source's address would otherwise go on with the source's connections.
        if (knows(engine, "allow-live-tcp-migration")) {
            flags.add("--allow-live-tcp-migration=false");
        }
        // Newer releases compare the two pods, and would refuse other resources or a source that was itself restored.
        if (request.restoreFrom() != null && knows(engine, "restore-spec-validation")) {
            flags.add("--restore-spec-validation=ignore");
        }
        // The default, graph, is a format that the agent can neither check nor re-time.
        if (knows(engine, "state-engine")) {
            flags.add("--state-engine=wire");
        }
        return flags;
    }

    /** For a sandbox that belongs to no pod, and is to leave nothing behind. */
    public List<String> withoutPod(Engine engine, Platform platform) throws IOException {
        List<String> flags = of(engine, platform, new RuntimeRequest(ClockRequest.NONE, true));
        flags.add("--ignore-cgroups");
        // By default, runsc keeps one for all gofers mounted in its root.
        if (knows(engine, "gofer-network-namespace")) {
            flags.add("--gofer-network-namespace=new");
        }
        return flags;
    }

    private boolean knows(Engine engine, String flag) throws IOException {
        String help = helpTexts.get(engine.digest());
        if (help == null) {
            help = host.run(TIMEOUT, List.of(engine.runsc().toString(), "flags"));
            helpTexts.put(engine.digest(), help);
        }
        return help.lines().anyMatch(line -> (line + " ").startsWith("  -" + flag + " "));
    }
}
