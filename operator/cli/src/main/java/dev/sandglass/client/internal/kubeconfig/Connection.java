package dev.sandglass.client.internal.kubeconfig;

import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.client.internal.ClientReason;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Fabric8 client for one namespace of one cluster. Threads may share it. */
public final class Connection implements AutoCloseable {
    /** Where Fabric8 goes when it has found no cluster. Inside a pod it has the API server's address instead. */
    private static final String NO_CLUSTER = "https://kubernetes.default.svc";

    private final Config config;
    private final Clients factory;
    private final @Nullable Login login;

    /** The last is in use. The others may still carry a watch or an exec session. */
    private final List<KubernetesClient> clients = new ArrayList<>();

    private Optional<ClientCertificate> certificate;
    private volatile boolean closed;

    private Connection(Config config, @Nullable String namespace, Clients factory, @Nullable Login login) {
        this.config = config;
        this.factory = factory;
        this.login = login;
        config.setNamespace(checked(namespace == null ? config.getNamespace() : namespace));
        config.setUserAgent("sandglass-client");
        config.setRequestTimeout(30_000);
        // Fabric8's ten retries would take 20 seconds to say that a cluster is down.
        config.setRequestRetryBackoffLimit(3);
        certificate = login == null ? Optional.empty() : login.knownCertificate();
        clients.add(build(certificate));
    }

    /** Sends nothing yet. A namespace takes the place of the context's. */
    public static Connection to(Kubeconfig.Context context, @Nullable String namespace, boolean interactive) {
        return to(context, namespace, new Login(context, interactive, InstantSource.system()));
    }

    static Connection to(Kubeconfig.Context context, @Nullable String namespace, Login login) {
        ContextClients clients = new ContextClients(context, login);
        return new Connection(clients.config(), namespace, clients, login);
    }

    /** With Fabric8's own properties and variables, or the service account of the pod that this runs in. */
    public static Optional<Connection> foundByFabric8(@Nullable String context, @Nullable String namespace) {
        Config config;
        try {
            config = Config.autoConfigure(context);
        } catch (RuntimeException e) {
            // It reads the kubeconfig again, and is stricter about the parts that are not in use.
            return Optional.empty();
        }
        if (config.getMasterUrl() == null
                || (config.getMasterUrl().startsWith(NO_CLUSTER)
                        && config.getCaCertData() == null
                        && config.getCaCertFile() == null)) {
            return Optional.empty();
        }
        Proxies.applyEnvironment(config, config);
        Clients plain = certificate -> new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(ServerJson.serialization())
                .build();
        return Optional.of(new Connection(config, namespace, plain, null));
    }

    /** Builds a client that shows this certificate. */
    interface Clients {
        KubernetesClient build(Optional<ClientCertificate> certificate);
    }

    public static boolean isNamespace(String name) {
        return name.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
    }

    public String namespace() {
        return config.getNamespace();
    }

    public String server() {
        return config.getMasterUrl().replaceFirst("/$", "");
    }

    public KubernetesSerialization serialization() {
        return latest().getKubernetesSerialization();
    }

    /** Logs in first if that is due. A new certificate gets a new client, since open connections keep the old one. */
    public KubernetesClient client() {
        return login == null || closed ? latest() : showing(login.current().certificate());
    }

    @Override
    public synchronized void close() {
        closed = true;
        clients.forEach(KubernetesClient::close);
    }

    private synchronized KubernetesClient showing(Optional<ClientCertificate> wanted) {
        if (!closed && !wanted.map(ClientCertificate::chain).equals(certificate.map(ClientCertificate::chain))) {
            clients.add(build(wanted));
            certificate = wanted;
        }
        return latest();
    }

    private synchronized KubernetesClient latest() {
        return clients.get(clients.size() - 1);
    }

    private KubernetesClient build(Optional<ClientCertificate> shown) {
        try {
            return factory.build(shown);
        } catch (KubernetesClientException | IllegalArgumentException e) {
            throw ClientReason.INVALID_CONFIG.because(
                    "the address, proxy or certificates for " + server()
                            + " cannot be used; see kubectl config view --minify, and HTTPS_PROXY",
                    e);
        }
    }

    private static String checked(@Nullable String namespace) {
        String name = Objects.requireNonNullElse(namespace, "");
        if (!name.isEmpty() && !isNamespace(name)) {
            throw ClientReason.INVALID_CONFIG.because(
                    "\"" + name + "\" cannot name a namespace; see kubectl get namespaces");
        }
        return name.isEmpty() ? "default" : name;
    }
}
