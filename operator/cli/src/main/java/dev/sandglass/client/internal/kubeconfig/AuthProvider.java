package dev.sandglass.client.internal.kubeconfig;

import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Failures;
import io.fabric8.kubernetes.api.model.AuthProviderConfig;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.OpenIDConnectionUtils;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A user's {@code auth-provider}. Fabric8 refreshes its token, and writes the new one to the kubeconfig. */
record AuthProvider(Kubeconfig.Context context) {
    Optional<String> authorization() {
        Section provider = context.user().map("auth-provider");
        if (!provider.text("name").equals("oidc")) {
            throw provider.refuse("name", "is not oidc, the only provider that kubectl still has; use an exec plugin");
        }
        Section settings = provider.map("config");
        Config config = Config.empty();
        config.setAuthProvider(new AuthProviderConfig(strings(settings), "oidc"));
        boolean refresh = settings.has("refresh-token") && OpenIDConnectionUtils.idTokenExpired(config);
        return Credential.bearer(refresh ? refreshed(settings) : settings.text("id-token"), settings, "id-token");
    }

    private String refreshed(Section settings) {
        Map<String, String> values = strings(settings);
        // Fabric8 reads no such file, and would trust the cluster's authority in its place.
        values.put(
                "idp-certificate-authority-data",
                settings.content("idp-certificate-authority")
                        .map(Base64.getEncoder()::encodeToString)
                        .orElse(""));
        try {
            Config config = Config.empty();
            KubeConfigUtils.merge(
                    config,
                    context.name(),
                    context.kubeconfig().files().stream()
                            .map(file -> KubeConfigUtils.parseConfig(file.toFile()))
                            .toArray(io.fabric8.kubernetes.api.model.Config[]::new));
            String token = OpenIDConnectionUtils.resolveOIDCTokenFromAuthConfig(
                            config,
                            values,
                            HttpClientUtils.getHttpClientFactory().newBuilder())
                    .get(1, TimeUnit.MINUTES);
            if (token != null && !token.equals(settings.text("id-token"))) {
                return token;
            }
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            // Refused below.
        }
        throw ClientReason.UNAUTHORIZED.because(settings.name("refresh-token") + " got no new token from "
                + settings.text("idp-issuer-url") + "; log in again");
    }

    private static Map<String, String> strings(Section settings) {
        Map<String, String> values = new HashMap<>();
        settings.names().forEach(name -> values.put(name, settings.text(name)));
        return values;
    }
}
