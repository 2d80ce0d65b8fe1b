package dev.sandglass.node.snapshot.files;

import java.io.IOException;

/** A container's changes are more than a snapshot may hold. */
public final class ArchiveTooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    private final boolean overCallersLimit;

    ArchiveTooLargeException(String message, boolean overCallersLimit) {
        super(message);
        this.overCallersLimit = overCallersLimit;
    }

    /** Whether the limit was the caller's, and not one of the format. */
    public boolean isOverCallersLimit() {
        return overCallersLimit;
    }
}
