package dev.sandglass.node.files;

import java.io.IOException;

/** A container's changes are more than a snapshot may hold. */
public final class ArchiveTooLargeException extends IOException {
    private static final long serialVersionUID = 1;

    ArchiveTooLargeException(String message) {
        super(message);
    }
}
