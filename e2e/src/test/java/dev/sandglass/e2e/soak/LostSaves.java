package dev.sandglass.e2e.soak;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Watches for a stop that saves nothing and a start that leaves its save behind. Both look healthy to a later audit. */
final class LostSaves implements AutoCloseable {
    private final List<String> found = new CopyOnWriteArrayList<>();
    private final SharedIndexInformer<Sandbox> sandboxes;

    LostSaves(TestNamespace namespace) {
        sandboxes = Changes.watch(
                namespace,
                Sandbox.class,
                (before, after) -> between(before.readStatus(), after.readStatus())
                        .ifPresent(loss -> found.add("%s %s: from %s to %s"
                                .formatted(
                                        after.getMetadata().getName(), loss, before.getStatus(), after.getStatus()))));
    }

    List<String> found() {
        return found;
    }

    static Optional<String> between(SandboxStatus before, SandboxStatus after) {
        boolean hadWork = before.podName() != null && before.startingSince() == null;
        // A pod that a crash has taken is Pending in between.
        if (hadWork && after.phase() == Phase.STOPPED && !holdsSave(after)) {
            return Optional.of("stopped without a save");
        }
        if (!holdsSave(before) || holdsSave(after)) {
            return Optional.empty();
        }
        boolean resumed =
                after.restored() != null && Objects.equals(after.restored().snapshot(), before.savedSnapshot());
        return resumed ? Optional.empty() : Optional.of("gave up its save");
    }

    private static boolean holdsSave(SandboxStatus status) {
        return Boolean.TRUE.equals(status.resumesSave());
    }

    @Override
    public void close() {
        sandboxes.close();
    }
}
