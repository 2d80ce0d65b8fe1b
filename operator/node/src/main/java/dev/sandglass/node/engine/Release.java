package dev.sandglass.node.engine;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A release of gVisor.
 *
 * @param date such as 20240729, or 0 if it is unknown
 */
public record Release(int date) {
    private static final Pattern DATE = Pattern.compile("20\\d{6}");
    private static final int FIRST_WITH_SAFE_FORWARDING = 20260126;

    /** The version is runsc's own. Its makers and Debian both put the release's date in it. */
    public static Release of(String version) {
        Matcher date = DATE.matcher(version);
        return new Release(date.find() ? Integer.parseInt(date.group()) : 0);
    }

    /** It takes every network namespace of a new kernel for the node's own. */
    public boolean refusesNewKernelsNetworks() {
        return date == 20240729;
    }

    /** Earlier sentries panic when a forwarded connection has more than 16 KiB for them to read. */
    public boolean forwardsPortsSafely() {
        return date >= FIRST_WITH_SAFE_FORWARDING;
    }
}
