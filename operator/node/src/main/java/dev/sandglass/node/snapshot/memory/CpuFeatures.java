package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the features of this node's processor, which gVisor compares with the saved ones when it restores memory. */
public final class CpuFeatures {
    private static final Logger LOG = LoggerFactory.getLogger(CpuFeatures.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** Those of nested virtualization. */
    private static final Set<String> NOT_COMPARED = Set.of("vmx", "svm");

    private CpuFeatures() {}

    /**
     * Their names with commas between them; null if runsc does not tell.
     *
     * @param imageRunsc not the node's own, so that all nodes name the same features. Older releases cannot list them
     */
    public static @Nullable String askedOf(Path imageRunsc) {
        try {
            String printed = new Host(Path.of("/"), List.of())
                    .run(TIMEOUT, List.of(imageRunsc.toString(), "cpu-features"))
                    .strip();
            if (!printed.matches("[\\w.,-]+")) {
                throw new IOException("runsc printed no list: " + printed);
            }
            return Stream.of(printed.split(",", -1))
                    .filter(name -> !NOT_COMPARED.contains(name))
                    .sorted()
                    .collect(Collectors.joining(","));
        } catch (IOException e) {
            LOG.warn("Memory restores are scheduled without regard to this node's processor: {}", Causes.of(e));
            return null;
        }
    }
}
