package dev.sandglass.node.snapshot.bucket;

import java.net.URI;
import java.security.cert.Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way to the bucket's server and to its token service.
 *
 * @param authorities trusted besides the public ones
 */
public record Route(List<Certificate> authorities, @Nullable Proxy proxy) {
    /** The user is empty if the proxy asks for none. */
    public record Proxy(URI url, String user, String password) {
        @Override
        public String toString() {
            return "the proxy " + url;
        }
    }
}
