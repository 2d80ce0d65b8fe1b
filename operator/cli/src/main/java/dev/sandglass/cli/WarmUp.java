package dev.sandglass.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.spec.ServerJson;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Loads what every request needs on another core, while the arguments are read. It sends nothing. */
final class WarmUp {
    private WarmUp() {}

    /** A failure is dropped, since the verb meets it again and can explain it. */
    static void begin() {
        var unused = CompletableFuture.runAsync(WarmUp::load);
    }

    private static void load() {
        ServerJson.serialization().unmarshal("warm: true", JsonNode.class);
        try {
            // The default context would read all the JVM's authorities, which few clusters need.
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(new KeyManager[0], new TrustManager[0], null);
            tls.createSSLEngine();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
