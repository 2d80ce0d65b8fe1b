package dev.sandglass.client.internal.kubeconfig;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Where a kubeconfig's cluster is, and how to know it. */
record Server(Section cluster) {
    private static final String AUTHORITY = "certificate-authority";

    /** Without a slash at its end. */
    String url() {
        String server = cluster.required("server");
        boolean hasTls = isInsecure() || cluster.has(cluster.fileOrData(AUTHORITY));
        try {
            URI url = new URI(server.contains("://") ? server : (hasTls ? "https://" : "http://") + server);
            if (url.getRawUserInfo() != null) {
                throw cluster.refuse("server", "has a user in it, which is not supported; give the user a token");
            }
            if (url.getHost() != null && url.getScheme().matches("(?i)https?")) {
                return url.getScheme().toLowerCase(Locale.ROOT) + "://" + url.getRawAuthority()
                        + url.getRawPath().replaceFirst("/+$", "");
            }
        } catch (URISyntaxException e) {
            // Refused below.
        }
        throw cluster.refuse("server", "is no URL that Java can use; write it as https://HOST:PORT");
    }

    boolean usesTls() {
        return url().startsWith("https:");
    }

    boolean isInsecure() {
        return cluster.flag("insecure-skip-tls-verify");
    }

    /** Whether the kubeconfig's authority, and not the JVM's, vouches for the server. */
    boolean hasAuthority() {
        return usesTls() && !isInsecure() && cluster.has(cluster.fileOrData(AUTHORITY));
    }

    /** Fabric8's own would trust the JVM's authorities too. */
    TrustManager[] trustManagers() {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : certificates(cluster.content(AUTHORITY).orElseThrow())) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw cluster.refuse(cluster.fileOrData(AUTHORITY), "holds no certificate that Java can read");
        }
    }

    /** At least one. */
    static List<Certificate> certificates(byte[] pem) throws CertificateException {
        List<Certificate> found = List.copyOf(
                CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)));
        if (found.isEmpty()) {
            throw new CertificateException("no certificate");
        }
        return found;
    }
}
