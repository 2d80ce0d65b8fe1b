package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/** A certificate with its key, by which a user is known. */
record ClientCertificate(List<Certificate> chain, List<KeyManager> keyManagers) {
    /** Its file may hold the certificate or a curve's parameters first, and Fabric8 reads the first block. */
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]*)-----END [A-Z ]*-----");

    /** Empty if the two are not readable PEM. */
    static Optional<ClientCertificate> parse(byte[] certificate, byte[] key) {
        Matcher block = KEY.matcher(new String(key, ISO_8859_1));
        try {
            List<Certificate> chain = Server.certificates(certificate);
            if (!block.find()) {
                return Optional.empty();
            }
            if (block.group().startsWith("-----BEGIN PRIVATE")) {
                return Optional.of(new ClientCertificate(chain, withPkcs8(chain, block.group(1))));
            }
            KeyManager[] managers = SSLUtils.keyManagers(
                    new ByteArrayInputStream(certificate),
                    new ByteArrayInputStream(block.group().getBytes(ISO_8859_1)),
                    chain.get(0).getPublicKey().getAlgorithm(),
                    "changeit",
                    null,
                    "changeit");
            return Optional.of(new ClientCertificate(chain, List.of(managers)));
        } catch (GeneralSecurityException | IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Fabric8 reads no EC key in this form, which is the one that openssl writes. */
    private static List<KeyManager> withPkcs8(List<Certificate> chain, String base64)
            throws GeneralSecurityException, IOException {
        PrivateKey key = KeyFactory.getInstance(chain.get(0).getPublicKey().getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(base64)));
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        store.setKeyEntry("user", key, new char[0], chain.toArray(Certificate[]::new));
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, new char[0]);
        return List.of(factory.getKeyManagers());
    }

    static Optional<ClientCertificate> of(Section user) {
        return user.content("client-certificate").map(certificate -> {
            byte[] key = user.content("client-key").orElseThrow(() -> user.refuse("client-key", "is missing"));
            return parse(certificate, key)
                    .orElseThrow(() -> user.refuse(
                            user.fileOrData("client-key"),
                            "and its " + user.fileOrData("client-certificate")
                                    + " cannot be used; they must be PEM, and the key RSA or EC, not encrypted"));
        });
    }
}
