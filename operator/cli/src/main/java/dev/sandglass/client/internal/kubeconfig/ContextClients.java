package dev.sandglass.client.internal.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.ImpersonatorInterceptor;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Builds Fabric8's clients for a context, with the parts of this package in place of Fabric8's own. */
final class ContextClients implements Connection.Clients {
    private final Kubeconfig.Context context;
    private final Server server;
    private final Login login;
    private final Impersonation impersonation;
    private final Config config = Config.empty();

    ContextClients(Kubeconfig.Context context, Login login) {
        this.context = context;
        this.login = login;
        server = new Server(context.cluster());
        impersonation = new Impersonation(context.user());
        config.setMasterUrl(server.url() + "/");
        config.setNamespace(context.namespace());
        config.setTrustCerts(server.isInsecure());
        config.setDisableHostnameVerification(server.isInsecure());
    }

    Config config() {
        return config;
    }

    @Override
    public KubernetesClient build(Optional<ClientCertificate> certificate) {
        KeyManager[] keys = certificate
                .map(shown -> shown.keyManagers().toArray(KeyManager[]::new))
                .orElseGet(() -> new KeyManager[0]);
        TrustManager[] trust = trustManagers();
        HttpClient.Factory factory = server.usesTls() && context.cluster().has(ServerName.FIELD)
                ? jdkFactory(new ServerName(context.cluster()).askedBy(SSLUtils.sslContext(keys, trust)))
                : HttpClientUtils.getHttpClientFactory();
        Proxies.apply(server, factory, config);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(context.kubeconfig().serialization())
                .withHttpClientFactory(factory)
                .withHttpClientBuilderConsumer(builder -> builder.sslContext(keys, trust)
                        .addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, login)
                        .addOrReplaceInterceptor(ImpersonatorInterceptor.NAME, impersonation))
                .build();
    }

    private TrustManager[] trustManagers() {
        try {
            return server.hasAuthority() ? server.trustManagers() : SSLUtils.trustManagers(config);
        } catch (GeneralSecurityException | IOException e) {
            throw context.cluster().refuse("certificate-authority", "is missing, and the JVM's own cannot be read");
        }
    }

    /** Whatever other HTTP client is on the class path, only this one takes a ready SSLContext. */
    private static HttpClient.Factory jdkFactory(SSLContext tls) {
        return new JdkHttpClientFactory() {
            @Override
            protected void additionalConfig(java.net.http.HttpClient.Builder builder) {
                builder.sslContext(tls);
            }
        };
    }
}
