package dev.sandglass.client.internal.kubeconfig;

import java.time.Instant;
import java.util.Optional;

/**
 * What a user shows to the API server.
 *
 * @param authorization the value of the header of that name
 */
record Credential(Optional<String> authorization, Optional<ClientCertificate> certificate, Instant goodUntil) {
    static final Credential NONE = new Credential(Optional.empty(), Optional.empty(), Instant.MAX);

    /** The field is where the token came from. The HTTP client would quote a token that it cannot send. */
    static Optional<String> bearer(String token, Section source, String field) {
        if (!token.strip().matches("\\p{Print}+")) {
            throw source.refuse(field, "gives a token that is empty, or not one line of ASCII");
        }
        return Optional.of("Bearer " + token.strip());
    }

    @Override
    public String toString() {
        return "a credential that is good until " + goodUntil;
    }
}
