package dev.sandglass.e2e;

import dev.sandglass.e2e.cluster.Clients;
import dev.sandglass.e2e.cluster.Cluster;
import java.io.PrintStream;

/** Applies a Sandbox that lives 400 days ago, and asks the node and the guest for the date. */
record Demo(Cluster cluster, Clients clients, PrintStream out) {
    static final String SANDBOX = """
            apiVersion: sandglass.dev/v1alpha1
            kind: Sandbox
            metadata:
              name: demo
            spec:
              image: busybox:stable
              clock:
                offset: -400d
            """;

    void show() {
        out.println("\n" + SANDBOX);
        clients.kubectl("apply", "--filename=-").input(SANDBOX).output();
        clients.kubectl("wait", "sandbox/demo", "--for=condition=Ready", "--timeout=5m")
                .output();
        out.println(clients.kubectl("get", "sandbox/demo").output() + "\n");
        out.println(
                "node:  " + cluster.onNode(cluster.nodes().get(0), "date", "-u").output());
        out.println(
                "guest: " + clients.kubectl("exec", "demo", "--", "date", "-u").output());
    }
}
