package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.engine.Release;

/** Some releases of gVisor restore memory only into a pod with the source's spec, and have no flag to turn that off. */
public final class SpecCheck2024 {
    private static final int FIRST_WITH_CHECK = 20240916;
    private static final int FIRST_WITH_FLAG = 20250106;

    private SpecCheck2024() {}

    public static void requireAbsent(String version) throws NotRestorableException {
        int release = Release.of(version).date();
        if (release >= FIRST_WITH_CHECK && release < FIRST_WITH_FLAG) {
            throw new NotRestorableException(
                    "gVisor " + version + " ties its state to this very pod",
                    "set agent.runsc=image and start the sandbox anew");
        }
    }
}
