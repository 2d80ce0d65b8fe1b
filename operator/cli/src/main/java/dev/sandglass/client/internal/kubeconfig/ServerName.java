package dev.sandglass.client.internal.kubeconfig;

import java.security.SecureRandom;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;

/**
 * A cluster's {@code tls-server-name}: the name to ask the server for, and the only one that its certificate counts for.
 * The JDK's HTTP client takes both from the URL, so they are replaced in the engines that it is given.
 */
final class ServerName {
    static final String FIELD = "tls-server-name";

    private final String name;
    private final List<SNIServerName> indication;

    ServerName(Section cluster) {
        name = cluster.text(FIELD).replaceFirst("\\.$", "");
        try {
            // TLS has no way to ask for an address.
            indication = name.matches("[\\d.]+|[\\p{XDigit}.:]*:[\\p{XDigit}.]*:[\\p{XDigit}.:]*")
                    ? List.of()
                    : List.of(new SNIHostName(name));
        } catch (IllegalArgumentException e) {
            throw cluster.refuse(FIELD, "is neither a host name nor an IP address");
        }
    }

    /** The result makes engines, and no sockets. */
    SSLContext askedBy(SSLContext tls) {
        return new SSLContext(new Engines(tls), tls.getProvider(), tls.getProtocol()) {};
    }

    private final class Engines extends SSLContextSpi {
        private final SSLContext tls;

        Engines(SSLContext tls) {
            this.tls = tls;
        }

        @Override
        protected SSLEngine engineCreateSSLEngine(String host, int port) {
            return new FixedNameEngine(tls.createSSLEngine(name, port), indication);
        }

        @Override
        protected SSLEngine engineCreateSSLEngine() {
            return engineCreateSSLEngine(name, -1);
        }

        @Override
        protected SSLParameters engineGetDefaultSSLParameters() {
            return tls.getDefaultSSLParameters();
        }

        @Override
        protected SSLParameters engineGetSupportedSSLParameters() {
            return tls.getSupportedSSLParameters();
        }

        @Override
        protected SSLSessionContext engineGetClientSessionContext() {
            return tls.getClientSessionContext();
        }

        @Override
        protected SSLSessionContext engineGetServerSessionContext() {
            return tls.getServerSessionContext();
        }

        @Override
        protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected SSLSocketFactory engineGetSocketFactory() {
            throw new UnsupportedOperationException();
        }

        @Override
        protected SSLServerSocketFactory engineGetServerSocketFactory() {
            throw new UnsupportedOperationException();
        }
    }
}
