package dev.sandglass.node.snapshot.memory;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Some releases of gVisor restore memory only into a pod with the source's spec, and have no flag to turn that off. */
public final class SpecCheck2024 {
    private static final Pattern DATE = Pattern.compile("20\\d{6}");
    private static final int FIRST_WITH_CHECK = 20240916;
    private static final int FIRST_WITH_FLAG = 20250106;

    private SpecCheck2024() {}

    /** The version is runsc's own. Its makers and Debian both put the release's date in it. */
    public static void requireAbsent(String version) throws NotRestorableException {
        Matcher date = DATE.matcher(version);
        int release = date.find() ? Integer.parseInt(date.group()) : 0;
        if (release >= FIRST_WITH_CHECK && release < FIRST_WITH_FLAG) {
            throw new NotRestorableException(
                    "gVisor " + version + " ties its state to this very pod",
                    "set agent.runsc=image and start the sandbox anew");
        }
    }
}
