package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * A TLS server on loopback that answers with what it has seen of a request. It refuses the token "stale", takes any client
 * certificate, and is an OpenID provider too. Its own certificate, server.crt, is for localhost and api.test.
 */
final class EchoServer implements AutoCloseable {
    private final Path folder;
    private final HttpsServer server;

    EchoServer(Path folder) throws Exception {
        this.folder = folder;
        certify("server", "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256");
        KeyManager[] keys = ClientCertificate.parse(
                        Files.readAllBytes(folder.resolve("server.crt")),
                        Files.readAllBytes(folder.resolve("server.key")))
                .orElseThrow()
                .keyManagers()
                .toArray(KeyManager[]::new);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(
                new HttpsConfigurator(SSLUtils.sslContext(keys, SSLUtils.trustManagers(null, null, true, null, null))) {
                    @Override
                    public void configure(HttpsParameters parameters) {
                        SSLParameters asking = getSSLContext().getDefaultSSLParameters();
                        asking.setWantClientAuth(true);
                        parameters.setSSLParameters(asking);
                    }
                });
        server.createContext("/", this::serve);
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    /** Writes NAME.key with that command of openssl, and NAME.crt for the user NAME. */
    void certify(String name, String keyCommand) throws Exception {
        openssl(keyCommand.replaceFirst(" ", " -out " + name + ".key "));
        openssl("req -x509 -key %s.key -out %1$s.crt -subj /CN=%1$s -addext subjectAltName=DNS:localhost,DNS:api.test"
                .formatted(name));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void openssl(String arguments) throws Exception {
        Process openssl = new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String said = new String(openssl.getInputStream().readAllBytes(), UTF_8);
        assertThat(openssl.waitFor()).as(said).isZero();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            ObjectNode seen = JsonNodeFactory.instance
                    .objectNode()
                    .put("path", exchange.getRequestURI().getPath());
            exchange.getRequestHeaders()
                    .forEach((name, values) -> seen.put(name.toLowerCase(Locale.ROOT), String.join("|", values)));
            var session = (ExtendedSSLSession) ((HttpsExchange) exchange).getSSLSession();
            session.getRequestedServerNames().forEach(name -> seen.put("sni", new String(name.getEncoded(), UTF_8)));
            try {
                seen.put("user", session.getPeerPrincipal().getName());
            } catch (SSLPeerUnverifiedException e) {
                seen.put("user", "none");
            }
            seen.put("token_endpoint", "https://localhost:" + port() + "/token");
            if (new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("refresh_token=first")) {
                seen.put("id_token", "refreshed").put("refresh_token", "second");
            }
            boolean refused = seen.path("authorization").asText().equals("Bearer stale");
            byte[] body = (refused ? "{\"kind\": \"Status\", \"code\": 401}" : seen.toString()).getBytes(UTF_8);
            exchange.sendResponseHeaders(refused ? 401 : 200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
