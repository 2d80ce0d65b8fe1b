package dev.sandglass.node.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The process that listens at containerd's socket. A node may run another containerd beside it, such as Docker's.
 *
 * @param descriptor its entry in {@code /proc} for that socket, which links to {@code inode}
 * @param program the node's path of its program
 * @param config the file on its command line
 */
record ContainerdProcess(
        Path descriptor, Path inode, Path program, @Nullable Path config) {
    private static final String NAME = "containerd";
    private static final int INODE_COLUMN = 6;
    private static final Pattern PARENT = Pattern.compile("(?m)^PPid:\\s*(\\d+)");

    static ContainerdProcess listeningAt(Host host, Path socket) throws IOException {
        Path processes = host.file(Path.of("/proc"));
        Set<Path> inodes = Files.readAllLines(processes.resolve("1/net/unix"), ISO_8859_1).stream()
                .filter(line -> line.endsWith(" " + socket))
                .map(line -> Path.of("socket:[" + line.split(" +", -1)[INODE_COLUMN] + "]"))
                .collect(Collectors.toSet());
        for (Path process : FileTree.list(processes)) {
            Optional<ContainerdProcess> found = holding(process, inodes);
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw new IOException("no process named containerd listens at " + socket);
    }

    private static Optional<ContainerdProcess> holding(Path process, Set<Path> inodes) {
        try {
            if (!Files.readString(process.resolve("comm"), ISO_8859_1).strip().equals(NAME)) {
                return Optional.empty();
            }
            for (Path descriptor : FileTree.list(process.resolve("fd"))) {
                Optional<Path> inode = target(descriptor).filter(inodes::contains);
                if (inode.isPresent()) {
                    // k3s is containerd only when it is called by that name, and a replaced file reads "(deleted)".
                    Path program =
                            Files.readSymbolicLink(process.resolve("exe")).resolveSibling(NAME);
                    Optional<Path> config =
                            Arguments.of(process).option("config", "c").map(Path::of);
                    Path folder = Files.readSymbolicLink(process.resolve("cwd"));
                    return Optional.of(new ContainerdProcess(
                            descriptor,
                            inode.get(),
                            program,
                            config.map(folder::resolve).orElse(null)));
                }
            }
            return Optional.empty();
        } catch (IOException | UncheckedIOException endedOrNoProcess) {
            return Optional.empty();
        }
    }

    private static Optional<Path> target(Path descriptor) {
        try {
            return Optional.of(Files.readSymbolicLink(descriptor));
        } catch (IOException closed) {
            return Optional.empty();
        }
    }

    /** Its process id, and those of its ancestors. */
    List<String> lineage() throws IOException {
        Path process = descriptor.resolveSibling("").resolveSibling("");
        List<String> ids = new ArrayList<>();
        for (String id = process.getFileName().toString(); !id.equals("0"); ) {
            ids.add(id);
            Matcher parent =
                    PARENT.matcher(Files.readString(process.resolveSibling(id).resolve("status"), ISO_8859_1));
            id = parent.find() ? parent.group(1) : "0";
        }
        return ids;
    }

    boolean stillListens() {
        return target(descriptor).equals(Optional.of(inode));
    }
}
