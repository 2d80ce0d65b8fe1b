package dev.sandglass.node.engine;

import java.io.IOException;

/** A runsc that cannot be given a clock. The message says why, for the node's administrator. */
public final class UnsupportedEngineException extends IOException {
    UnsupportedEngineException(String message) {
        super(message);
    }
}
