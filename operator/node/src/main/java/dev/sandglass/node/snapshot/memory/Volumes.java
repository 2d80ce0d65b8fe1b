package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.Format2024;
import dev.sandglass.node.snapshot.memory.statefile.ObjectGraphs;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Refuses files that are in use on volumes. A restore opens each again by its name, and volumes are not saved.
 *
 * <p>A saved kernel keeps the entries of a volume only for files that are open, mapped or a working folder, and for the
 * folders that lead to those or to another mount.
 */
final class Volumes implements Visitor {
    private static final int MAX_OBJECTS = 100_000;
    private static final int MAX_MOUNTS = 4096;
    private static final String CONTAINER = "iopts.UniqueID.ContainerName";
    private static final String PATH = "iopts.UniqueID.Path";
    private static final String FILESYSTEM = "gofer.filesystem";
    private static final String ENTRY = "gofer.dentry";
    private static final String IMPLEMENTATION = "impl";

    private record Place(String container, String path) {}

    private final Set<String> containers;
    private final Map<Long, Place> roots = new HashMap<>();

    /** The inodes of sockets, pipes and mount points that exist in the sentry alone, and so are saved whole. */
    private final Set<Long> synthetic = new HashSet<>();

    Volumes(Set<String> containers) {
        this.containers = containers;
    }

    /** Whether this is gVisor's name for the container that holds a pod's namespaces. */
    static boolean isSandbox(String container) {
        return container.startsWith("__no_name_");
    }

    @Override
    public Map<String, Set<String>> fields() {
        return Map.of(FILESYSTEM, Set.of("root", CONTAINER, PATH), "gofer.inode", Set.of(IMPLEMENTATION));
    }

    @Override
    public void visit(Struct struct) throws IOException {
        if (struct.type().equals(FILESYSTEM)) {
            addMount(struct);
        } else if (struct.number(IMPLEMENTATION) == 0) {
            synthetic.add(struct.object());
        }
        if (roots.size() > MAX_MOUNTS || synthetic.size() > MAX_OBJECTS) {
            throw new StateFileException("it holds too many mounts and sockets");
        }
    }

    private void addMount(Struct filesystem) throws IOException {
        Place place =
                new Place(filesystem.text(CONTAINER), filesystem.text(PATH).replaceAll("(?<=.)/+$", ""));
        if (!containers.contains(place.container()) && !isSandbox(place.container())) {
            throw new NotRestorableException(
                    "a process holds a file of the container " + place.container() + ", which has ended", "close it");
        }
        // The image is the same at the restore.
        if (!place.path().equals("/")) {
            roots.put(filesystem.number("root"), place);
        }
    }

    /** Walks once for each level of folders that leads to a mount, so that it need not keep the entries. */
    void requireNoFileInUse(Path stateFile) throws IOException {
        Set<Long> seen = new HashSet<>(roots.keySet());
        for (Map<Long, Place> level = roots; !level.isEmpty(); ) {
            Children children = new Children(level);
            ObjectGraphs.walk(stateFile, children);
            children.onTheWayToMounts.keySet().removeIf(folder -> !seen.add(folder));
            level = children.onTheWayToMounts;
        }
    }

    private final class Children implements Visitor {
        private final Map<Long, Place> parents;
        private final Map<Long, Place> onTheWayToMounts = new HashMap<>();

        Children(Map<Long, Place> parents) {
            this.parents = parents;
        }

        @Override
        public Map<String, Set<String>> fields() {
            return Map.of(ENTRY, Set.of("parent", "name", "inode", IMPLEMENTATION));
        }

        @Override
        public void visit(Struct entry) throws IOException {
            Place parent = parents.get(entry.number("parent"));
            if (parent == null || isSynthetic(entry)) {
                return;
            }
            Place place = new Place(parent.container(), parent.path() + "/" + entry.text("name"));
            if (onTheWayToMounts.size() > MAX_MOUNTS || !leadsToMount(place)) {
                throw new NotRestorableException(
                        entry,
                        "the container " + place.container() + " has " + place.path() + " in use, on a volume",
                        "close it, or keep it on the container's own filesystem");
            }
            onTheWayToMounts.put(entry.object(), place);
        }

        private boolean isSynthetic(Struct entry) {
            return entry.has("inode") ? synthetic.contains(entry.number("inode")) : Format2024.isSynthetic(entry);
        }

        private boolean leadsToMount(Place place) {
            return roots.values().stream()
                    .anyMatch(mount -> mount.container().equals(place.container())
                            && (mount.path() + "/").startsWith(place.path() + "/"));
        }
    }
}
