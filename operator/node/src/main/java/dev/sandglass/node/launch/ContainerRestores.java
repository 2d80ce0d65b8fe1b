package dev.sandglass.node.launch;

import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.snapshot.Restores;
import java.io.IOException;

/** Answers the launcher's questions about the containers of a sandbox that restores a snapshot. */
public final class ContainerRestores {
    private final Sandboxes sandboxes;
    private final Restores restores;
    private final PodReconciler pods;

    public ContainerRestores(Sandboxes sandboxes, Restores restores, PodReconciler pods) {
        this.sandboxes = sandboxes;
        this.restores = restores;
        this.pods = pods;
    }

    void prepare(LauncherCall call) throws IOException {
        restores.prepare(sandboxes.get(call.id()), call.id(), call.path());
        call.agree();
    }

    void fill(LauncherCall call) throws IOException {
        restores.fill(sandboxes.get(call.id()), call.id(), call.path());
        call.agree();
    }

    void failed(LauncherCall call) throws IOException {
        pods.reportFailure(sandboxes.get(call.id()).pod());
        call.agree();
    }
}
