package dev.sandglass.node.sandbox;

import dev.sandglass.node.host.FileTree;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** What the launcher learns from files beside a sandbox's plan, since that of the first release refuses new keys in it. */
public final class PlanExtras {
    private final Path folder;

    PlanExtras(Path folder) {
        this.folder = folder;
    }

    public Set<Trait> traits() {
        return Arrays.stream(Trait.values())
                .filter(trait -> Files.exists(folder.resolve(trait.text())))
                .collect(Collectors.toUnmodifiableSet());
    }

    public void give(Set<Trait> traits) throws IOException {
        for (Trait trait : traits) {
            Files.writeString(folder.resolve(trait.text()), "1");
        }
    }

    /** {@code memory_guard.c} is the other side. */
    public void allowMemoryLoan(long bytes) throws IOException {
        Files.writeString(folder.resolve("memory-loan"), Long.toString(bytes));
    }

    /** A pod's hooks never change, so they are written once. */
    void noteStopHooks(Pod pod) throws IOException {
        Path file = folder.resolve("stop-hooks");
        String hooks = StopHooks.of(pod);
        if (!hooks.isEmpty() && !Files.exists(file)) {
            FileTree.replace(file, hooks);
        }
    }
}
