package dev.sandglass.e2e.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;

/** Signs a ServiceAccount's tokens, as an API server does. */
final class TokenIssuer {
    private final KeyPair key;

    TokenIssuer() throws GeneralSecurityException {
        key = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    }

    String keySet() {
        RSAPublicKey open = (RSAPublicKey) key.getPublic();
        return """
                {"keys": [{"kty": "RSA", "alg": "RS256", "use": "sig", "kid": "1", "n": "%s", "e": "%s"}]}""".formatted(
                        encode(open.getModulus().toByteArray()),
                        encode(open.getPublicExponent().toByteArray()));
    }

    String tokenFor(String subject) throws GeneralSecurityException {
        String claims = """
                {"iss": "%s", "aud": ["%s"], "sub": "%s", "exp": %d}""".formatted(
                        GuardedBucket.ISSUER,
                        GuardedBucket.AUDIENCE,
                        subject,
                        Instant.now().getEpochSecond() + 3600);
        String signed =
                encode("{\"alg\": \"RS256\", \"kid\": \"1\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(key.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + encode(signature.sign());
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
