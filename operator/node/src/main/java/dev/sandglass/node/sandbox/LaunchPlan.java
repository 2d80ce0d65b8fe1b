package dev.sandglass.node.sandbox;

import dev.sandglass.node.engine.Engine;
import dev.sandglass.node.host.HostProcess;

/** What the launcher follows for a sandbox, in the form that {@code plan.c} reads. */
final class LaunchPlan {
    private LaunchPlan() {}

    static String of(SandboxRecord sandbox, Engine engine) {
        StringBuilder plan = new StringBuilder("runsc " + engine.runsc() + "\n");
        sandbox.flags().forEach(flag -> plan.append("flag ").append(flag).append('\n'));
        HostProcess sentry = sandbox.sentry();
        if (sentry != null) {
            plan.append("sentry ").append(sentry.pid()).append('\n');
        }
        return plan.append("hide-net-sysctls ")
                .append(sandbox.hideNetSysctls())
                .append('\n')
                .toString();
    }
}
