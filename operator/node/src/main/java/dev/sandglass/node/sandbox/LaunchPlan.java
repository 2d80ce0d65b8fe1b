package dev.sandglass.node.sandbox;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.host.FileTree;
import dev.sandglass.node.host.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the launcher follows for a sandbox. {@code plan.c} is the other side.
 *
 * @param sentry null until the sandbox's clock has been set
 */
public record LaunchPlan(
        Engine engine, List<String> flags, @Nullable HostProcess sentry, boolean hideNetSysctls) {
    /** Writes it into the sandbox's folder. */
    public void writeTo(Path folder) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add("runsc " + engine.runsc());
        flags.forEach(flag -> lines.add("flag " + flag));
        lines.add("control-page " + engine.controlAddress());
        if (sentry != null) {
            lines.add("sentry " + sentry.pid());
            lines.add("sentry-start " + sentry.startTicks());
        }
        lines.add("hide-net-sysctls " + hideNetSysctls);
        FileTree.replace(Files.createDirectories(folder).resolve("plan"), String.join("\n", lines) + "\n");
    }
}
