package dev.sandglass.devtool;

import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.cluster.Cluster;
import java.io.PrintStream;

/** Applies a Sandbox that lives 400 days ago, asks the node and the guest for the date, and then skips a month. */
public record Demo(Cluster cluster, Clients clients, PrintStream out) {
    public static final String SANDBOX = """
            apiVersion: sandglass.dev/v1alpha1
            kind: Sandbox
            metadata:
              name: demo
            spec:
              image: busybox:stable
              clock:
                offset: -400d
            """;

    private static final String ADVANCE = "{\"spec\": {\"clock\": {\"advance\": \"30d\"}}}";

    void show() {
        out.println("\n" + SANDBOX);
        clients.kubectl("apply", "--filename=-").input(SANDBOX).output();
        showWhenReady();
        String node = cluster.nodes().get(0);
        out.println("It runs on " + runtimeOf(node) + "\n");
        showDates(node);

        out.println("\nNow it skips 30 days, without a restart: " + ADVANCE + "\n");
        clients.kubectl("patch", "sbx/demo", "--type=merge", "--patch=" + ADVANCE)
                .output();
        showWhenReady();
        showDates(node);
    }

    private void showWhenReady() {
        clients.kubectl("wait", "sbx/demo", "--for=condition=Ready", "--timeout=5m")
                .output();
        out.println(clients.kubectl("get", "sbx/demo").output() + "\n");
    }

    private void showDates(String node) {
        out.println("node:  " + cluster.onNode(node, "date", "-u").output());
        out.println(
                "guest: " + clients.kubectl("exec", "demo", "--", "date", "-u").output());
    }

    /** As the node tells it. The launch plan names the engine and the flags of the one sandbox. */
    private String runtimeOf(String node) {
        return cluster.onNode(node, "sh", "-ec", """
                        plan=$(echo /run/sandglass/sandboxes/*/plan)
                        echo "gVisor $("$(sed -n 's/^runsc //p' $plan)" --version | sed -n 's/^runsc version //p')," \\
                          "on $(sed -n 's/^flag --platform=//p' $plan), under containerd $(containerd --version | cut -d ' ' -f 3)"
                        """).output();
    }
}
