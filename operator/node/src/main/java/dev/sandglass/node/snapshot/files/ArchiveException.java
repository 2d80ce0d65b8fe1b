package dev.sandglass.node.snapshot.files;

import java.io.IOException;

/** Bytes that are not an archive that this agent can read. */
final class ArchiveException extends IOException {
    private static final long serialVersionUID = 1;

    ArchiveException(String message) {
        super(message);
    }
}
