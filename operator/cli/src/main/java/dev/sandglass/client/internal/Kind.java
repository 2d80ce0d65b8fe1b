package dev.sandglass.client.internal;

import java.util.Locale;
import java.util.regex.Pattern;

/** The resources of Sandglass. */
public enum Kind {
    SANDBOX("Sandbox", "sandboxes", 63),
    POOL("SandboxPool", "sandboxpools", 63),
    SNAPSHOT("SandboxSnapshot", "sandboxsnapshots", 253),
    CLOCK("SandboxClock", "sandboxclocks", 63);

    public static final String GROUP = "sandglass.dev";
    public static final String VERSION = "v1alpha1";
    public static final String API_VERSION = GROUP + "/" + VERSION;

    private static final Pattern NAME =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");

    private final String apiName;
    private final String plural;
    private final int longestName;

    Kind(String apiName, String plural, int longestName) {
        this.apiName = apiName;
        this.plural = plural;
        this.longestName = longestName;
    }

    public String apiName() {
        return apiName;
    }

    public String plural() {
        return plural;
    }

    /** What messages call it. */
    public String noun() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Names become parts of URLs and selectors, so none goes out unchecked. */
    public String checked(String name) {
        if (name.length() > longestName || !NAME.matcher(name).matches()) {
            throw ClientReason.INVALID.because(
                    "\"%s\" cannot name a %s; write up to %d lower-case letters, digits and inner dashes, such as my-%s"
                            .formatted(name, noun(), longestName, noun()));
        }
        return name;
    }
}
