package dev.sandglass.e2e.guest;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Shakes hands with itself over loopback, and prints "trusted" or the deepest cause of the refusal. */
public final class Handshake {
    public static final String PASSWORD = "not-a-secret";

    private Handshake() {}

    /** Takes a key store with the entries {@code authority} and {@code server}. */
    public static void main(String[] arguments) throws IOException, GeneralSecurityException {
        SSLContext tls = context(KeyStore.getInstance(new File(arguments[0]), PASSWORD.toCharArray()));
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = tls.getServerSocketFactory().createServerSocket(0, 1, loopback);
                SSLSocket client = (SSLSocket) tls.getSocketFactory().createSocket(loopback, server.getLocalPort())) {
            new Thread(() -> serve(server)).start();
            client.startHandshake();
            System.out.println("trusted");
        } catch (SSLHandshakeException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            System.out.println(cause);
        }
    }

    private static SSLContext context(KeyStore keys) throws IOException, GeneralSecurityException {
        KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
        roots.load(null, null);
        roots.setCertificateEntry("authority", keys.getCertificate("authority"));
        keys.deleteEntry("authority");
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(roots);
        KeyManagerFactory identity = KeyManagerFactory.getInstance("SunX509");
        identity.init(keys, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
        return tls;
    }

    private static void serve(ServerSocket server) {
        try (Socket connection = server.accept()) {
            connection.getInputStream().readAllBytes();
        } catch (IOException e) {
            System.err.println("server: " + e);
        }
    }
}
