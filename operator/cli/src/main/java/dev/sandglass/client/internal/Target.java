package dev.sandglass.client.internal;

import dev.sandglass.client.internal.kubeconfig.Connection;
import dev.sandglass.client.internal.kubeconfig.Kubeconfig;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Utils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster and namespace to work in. What is null is found as kubectl finds it.
 *
 * @param interactive whether a login may ask the user, through this process's stdin
 */
public record Target(
        @Nullable Path kubeconfig,
        @Nullable String context,
        @Nullable String namespace,
        boolean interactive) {

    Connection connect() {
        boolean usual = kubeconfig == null;
        Optional<Kubeconfig.Context> chosen =
                usual && !Utils.getSystemPropertyOrEnvVar(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, true)
                        ? Optional.empty()
                        : new Kubeconfig(files()).context(context);
        String wanted = namespace == null && usual
                ? Utils.getSystemPropertyOrEnvVar(Config.KUBERNETES_NAMESPACE_SYSTEM_PROPERTY)
                : namespace;
        if (usual && Utils.getSystemPropertyOrEnvVar(Config.KUBERNETES_MASTER_SYSTEM_PROPERTY) != null) {
            chosen.ifPresent(Kubeconfig.Context::requireNoImpersonation);
            chosen = Optional.empty();
        }
        return chosen.map(found -> Connection.to(found, wanted, interactive))
                .or(() -> usual ? Connection.foundByFabric8(context, wanted) : Optional.empty())
                .orElseThrow(() -> ClientReason.INVALID_CONFIG.because(
                        "no cluster is configured; set KUBECONFIG to a kubeconfig that has a current context"));
    }

    private List<Path> files() {
        if (kubeconfig == null) {
            return Config.getKubeconfigFilenames().stream()
                    .map(Path::of)
                    .filter(Files::isRegularFile)
                    .toList();
        }
        if (!Files.isRegularFile(kubeconfig)) {
            throw ClientReason.INVALID_CONFIG.because(
                    "the kubeconfig " + kubeconfig + " is not a file; check the path");
        }
        return List.of(kubeconfig);
    }
}
