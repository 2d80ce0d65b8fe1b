package dev.sandglass.node.engine;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The ways of catching a guest's system calls under which the clock is known to work. */
public enum Platform {
    SYSTRAP,
    PTRACE;

    public static Platform parse(String text) {
        for (Platform platform : values()) {
            if (platform.name().equalsIgnoreCase(text)) {
                return platform;
            }
        }
        String cause = text.equalsIgnoreCase("kvm") ? "is not supported by the clock hook" : "is unknown";
        throw new IllegalArgumentException("platform \"" + text + "\" " + cause + "; use systrap or ptrace");
    }

    /** The one that a sandbox's flags choose. */
    public static Optional<Platform> in(List<String> flags) {
        return Stream.of(values())
                .filter(platform -> flags.contains(platform.flag()))
                .findFirst();
    }

    private String flag() {
        return "--platform=" + name().toLowerCase(Locale.ROOT);
    }

    /** The flags of every sandbox on this platform. */
    public List<String> flags() {
        // Without gVisor's own overlay, the times of written files would come from the node.
        return List.of(flag(), "--overlay2=root:self");
    }
}
