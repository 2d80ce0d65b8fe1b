package dev.sandglass.node.launch;

import dev.sandglass.node.sandbox.PodReconciler;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.snapshot.Restores;
import java.io.IOException;

/** Answers the launcher's calls about a sandbox that exists. */
public final class SandboxCalls {
    private final Sandboxes sandboxes;
    private final Restores restores;
    private final PodReconciler pods;

    public SandboxCalls(Sandboxes sandboxes, Restores restores, PodReconciler pods) {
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

    /** The launcher waits for no answer. */
    void started(LauncherCall call) throws IOException {
        pods.sandboxChanged(sandboxes.get(call.id()).pod());
    }

    void changed(LauncherCall call) throws IOException {
        started(call);
        call.agree();
    }

    void failed(LauncherCall call) throws IOException {
        pods.reportFailure(sandboxes.get(call.id()).pod());
        call.agree();
    }
}
