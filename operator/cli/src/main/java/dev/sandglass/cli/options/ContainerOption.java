package dev.sandglass.cli.options;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option -c. */
public final class ContainerOption {
    @Option(
            names = {"-c", "--container"},
            paramLabel = "NAME",
            description = "The container, where the sandbox has several.")
    private @Nullable String container;

    /** Null for the pod's default one. */
    public @Nullable String name() {
        return container;
    }
}
