package dev.sandglass.node.sandbox;

import dev.sandglass.node.clock.ZoneFile;
import dev.sandglass.node.io.FileTree;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What the launcher learns from files beside a sandbox's plan, since that of the first release refuses new keys in it. */
public final class PlanExtras {
    private final Path folder;

    PlanExtras(Path folder) {
        this.folder = folder;
    }

    public Set<SandboxFeature> features() {
        return Arrays.stream(SandboxFeature.values())
                .filter(feature -> Files.exists(folder.resolve(feature.text())))
                .collect(Collectors.toUnmodifiableSet());
    }

    public void give(Set<SandboxFeature> features) throws IOException {
        for (SandboxFeature feature : features) {
            Files.writeString(folder.resolve(feature.text()), "1");
        }
    }

    /** {@code memory_guard.c} is the other side. */
    public void allowMemoryLoan(long bytes) throws IOException {
        Files.writeString(folder.resolve("memory-loan"), Long.toString(bytes));
    }

    /** {@code port_forward.c} is the other side. */
    public void allowForwarding() throws IOException {
        Files.writeString(folder.resolve("forwards-ports"), "1");
    }

    /** The launcher writes this one. */
    boolean hasStartedAContainer() {
        return Files.exists(folder.resolve("started"));
    }

    public Optional<ZoneId> timeZone() throws IOException {
        return FileTree.readIfPresent(folder.resolve("time-zone")).map(ZoneId::of);
    }

    /** {@code time_zone.c} is the other side. */
    public void giveTimeZone(ZoneId zone) throws IOException {
        Files.write(folder.resolve("time-zone-data"), ZoneFile.of(zone));
        Files.writeString(folder.resolve("time-zone"), zone.getId());
    }

    /** A pod's hooks never change, so they are written once. */
    void noteStopHooks(Pod pod) throws IOException {
        Path file = folder.resolve("stop-hooks");
        String hooks = Files.exists(file) ? "" : StopHooks.of(pod);
        if (!hooks.isEmpty()) {
            FileTree.replace(file, hooks);
        }
    }
}
