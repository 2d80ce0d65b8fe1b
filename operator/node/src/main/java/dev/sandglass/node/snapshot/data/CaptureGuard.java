package dev.sandglass.node.snapshot.data;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Is asked again and again during a capture, and ends it by throwing. */
public interface CaptureGuard {
    void check() throws IOException;

    /** The same stream, with a check before each read. */
    default InputStream over(InputStream stream) {
        return new FilterInputStream(stream) {
            @Override
            public int read(byte[] bytes, int from, int count) throws IOException {
                check();
                return in.read(bytes, from, count);
            }
        };
    }
}
