package dev.sandglass.node.io;

import java.nio.file.FileSystemException;

/** Words for a failure, for people who will not see its stack trace. */
public final class Causes {
    // Short enough for a report to stay within its limit, whatever has to be escaped.
    private static final int MAX_LENGTH = 600;

    private Causes() {}

    public static String shortened(String cause) {
        return cause.length() > MAX_LENGTH ? cause.substring(0, MAX_LENGTH) + "..." : cause;
    }

    public static String of(Exception failure) {
        // The message of a file system's exception is often no more than a path.
        boolean bare = failure instanceof FileSystemException system && system.getReason() == null;
        String message = failure.getMessage();
        return message == null || bare ? failure.toString() : message;
    }
}
