package dev.sandglass.client.internal;

import dev.sandglass.client.SandglassException;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which cluster and namespace to work in. What is null is found as kubectl finds it. */
public record Target(
        @Nullable Path kubeconfig,
        @Nullable String context,
        @Nullable String namespace) {

    /** Where Fabric8 goes when it has found no cluster. Inside a pod it has the API server's address instead. */
    private static final String NO_CLUSTER = "https://kubernetes.default.svc";

    Config toConfig() {
        Config config = read();
        // Fabric8 falls back on the current context, which may be quite another cluster.
        if (context != null
                && (config.getCurrentContext() == null
                        || !context.equals(config.getCurrentContext().getName()))) {
            throw invalid("the kubeconfig has no context \"" + context + "\"; see kubectl config get-contexts");
        }
        if (config.getMasterUrl() == null
                || (config.getMasterUrl().startsWith(NO_CLUSTER)
                        && config.getCaCertData() == null
                        && config.getCaCertFile() == null)) {
            throw invalid("no cluster is configured; set KUBECONFIG to a kubeconfig that has a current context");
        }
        config.setNamespace(namespace == null ? Objects.requireNonNullElse(config.getNamespace(), "") : namespace);
        if (config.getNamespace().isEmpty()) {
            config.setNamespace("default");
        }
        if (!config.getNamespace().matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")) {
            throw invalid("\"" + config.getNamespace() + "\" cannot name a namespace; see kubectl get namespaces");
        }
        avoidProxyOfEnvironmentForLoopback(config);
        config.setUserAgent("sandglass-client");
        config.setRequestTimeout(30_000);
        // Fabric8's ten retries would take 20 seconds to say that a cluster is down.
        config.setRequestRetryBackoffLimit(3);
        return config;
    }

    /** As kubectl does. A proxy that the kubeconfig itself names is kept, since it may be a tunnel. */
    private static void avoidProxyOfEnvironmentForLoopback(Config config) {
        if (!config.getMasterUrl().matches("https?://(localhost|127(\\.\\d+){3}|\\[::1])([:/].*)?")) {
            return;
        }
        List<String> ofEnvironment = System.getenv().entrySet().stream()
                .filter(variable -> variable.getKey().matches("(?i)(https?|all)_proxy"))
                .map(Map.Entry::getValue)
                .toList();
        if (ofEnvironment.stream().anyMatch(proxy -> proxy.equals(config.getHttpsProxy()))) {
            config.setHttpsProxy(null);
        }
        if (ofEnvironment.stream().anyMatch(proxy -> proxy.equals(config.getHttpProxy()))) {
            config.setHttpProxy(null);
        }
    }

    private Config read() {
        if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
            throw invalid("the kubeconfig " + kubeconfig + " is not a file; check the path");
        }
        try {
            return kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toFile());
        } catch (RuntimeException e) {
            // The parser's message quotes the file, which holds credentials.
            String files =
                    kubeconfig == null ? String.join(", ", Config.getKubeconfigFilenames()) : kubeconfig.toString();
            throw ClientReason.INVALID_CONFIG.because(
                    "the kubeconfig " + files + " cannot be read; see kubectl config view", e);
        }
    }

    private static SandglassException invalid(String message) {
        return ClientReason.INVALID_CONFIG.because(message);
    }
}
