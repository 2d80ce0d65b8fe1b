package dev.sandglass.node.snapshot;

import dev.sandglass.node.engine.Runsc;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.sandbox.BundleConfig;
import dev.sandglass.node.sandbox.RestoreMarks;
import dev.sandglass.node.sandbox.SandboxRecord;
import dev.sandglass.node.sandbox.Sandboxes;
import dev.sandglass.node.snapshot.files.GuestContainer;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a sandbox's containers, on the node and in its pod. */
public final class Containers {
    private final Host host;
    private final Sandboxes sandboxes;

    public Containers(Host host, Sandboxes sandboxes) {
        this.host = host;
        this.sandboxes = sandboxes;
    }

    /** The names of those that run for as long as the pod does: not init containers, nor those of a debugger. */
    static Set<String> longRunningIn(Pod pod) {
        Stream<Container> sidecars =
                pod.getSpec().getInitContainers().stream().filter(init -> "Always".equals(init.getRestartPolicy()));
        return Stream.concat(sidecars, pod.getSpec().getContainers().stream())
                .map(Container::getName)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Those that runsc knows, by name. containerd deletes a container as soon as it has ended. */
    Map<String, GuestContainer> of(SandboxRecord sandbox) throws IOException {
        // runsc names a state file CONTAINER_sandbox:SANDBOX.state, and the sandbox has one of its own.
        String suffix = "_sandbox:" + sandbox.id() + ".state";
        Map<String, GuestContainer> found = new TreeMap<>();
        for (Path file : FileTree.list(host.file(Path.of(sandbox.runscRoot())))) {
            String name = file.getFileName().toString();
            if (name.endsWith(suffix) && !name.startsWith(sandbox.id())) {
                String id = name.substring(0, name.length() - suffix.length());
                GuestContainer container =
                        one(sandbox, id, Path.of(sandbox.bundle()).resolveSibling(id));
                found.put(nameOf(container), container);
            }
        }
        return found;
    }

    /** The names of those that will get a snapshot's files again if they are down. */
    List<String> dueFilesAtRestart(CaptureSource source) {
        RestoreMarks marks = sandboxes.marksOf(source.sandbox().record());
        boolean restarts = "Always".equals(source.pod().getSpec().getRestartPolicy());
        return longRunningIn(source.pod()).stream()
                .filter(name -> restarts && marks.wasFilled(name))
                .toList();
    }

    GuestContainer one(SandboxRecord sandbox, String id, Path bundle) throws IOException {
        return new GuestContainer(id, bundle, runscOf(sandbox).prefix());
    }

    String nameOf(GuestContainer container) throws IOException {
        return BundleConfig.read(host, container.bundle())
                .spec()
                .path("annotations")
                .path("io.kubernetes.cri.container-name")
                .asText();
    }

    Runsc runscOf(SandboxRecord sandbox) throws IOException {
        return new Runsc(
                host, sandboxes.engineOf(sandbox), sandbox.flags(), Path.of(sandbox.runscRoot()), sandbox.id());
    }
}
