package dev.sandglass.node.host;

import java.nio.file.FileSystemException;

/** Words for a failure, for people who will not see its stack trace. */
public final class Causes {
    private Causes() {}

    public static String of(Exception failure) {
        // The message of a file system's exception is often no more than a path.
        boolean bare = failure instanceof FileSystemException system && system.getReason() == null;
        String message = failure.getMessage();
        return message == null || bare ? failure.toString() : message;
    }
}
