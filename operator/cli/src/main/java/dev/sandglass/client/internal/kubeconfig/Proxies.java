package dev.sandglass.client.internal.kubeconfig;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Chooses the proxy to a cluster: the kubeconfig's, or else the environment's. */
public final class Proxies {
    /** The JVM's list of the ways of logging in that it refuses to use with a proxy. By default it has Basic. */
    public static final String WITHHELD_SCHEMES = "jdk.http.auth.tunneling.disabledSchemes";

    private static final String FIELD = "proxy-url";

    private Proxies() {}

    static void apply(Server server, HttpClient.Factory factory, Config config) {
        if (server.cluster().has(FIELD)) {
            String proxy = ofKubeconfig(server, factory instanceof JdkHttpClientFactory);
            config.setHttpProxy(proxy);
            config.setHttpsProxy(proxy);
        } else {
            Config environment = Config.empty();
            Config.configFromSysPropsOrEnvVars(environment);
            applyEnvironment(environment, config);
        }
    }

    /** As with kubectl, no such proxy serves loopback, and NO_PROXY may have stars. */
    static void applyEnvironment(Config environment, Config config) {
        boolean loopback = config.getMasterUrl().matches("https?://(localhost|127(\\.\\d+){3}|\\[::1])([:/].*)?");
        config.setHttpProxy(loopback ? null : environment.getHttpProxy());
        config.setHttpsProxy(loopback ? null : environment.getHttpsProxy());
        config.setProxyUsername(environment.getProxyUsername());
        config.setProxyPassword(environment.getProxyPassword());
        config.setNoProxy(Stream.of(Objects.requireNonNullElse(environment.getNoProxy(), new String[0]))
                .filter(host -> !host.isBlank())
                .map(host -> host.strip().replaceFirst("^\\*", ""))
                .toArray(String[]::new));
    }

    private static String ofKubeconfig(Server server, boolean jdkClient) {
        Section cluster = server.cluster();
        URI proxy = parse(cluster);
        String scheme = proxy.getScheme().toLowerCase(Locale.ROOT);
        // Fabric8 would speak in the clear to an https proxy.
        if (!scheme.equals("http") && (jdkClient || !scheme.equals("socks5"))) {
            throw cluster.refuse(FIELD, "has the scheme " + scheme + ", which is not supported; use an http proxy");
        }
        if (proxy.getRawUserInfo() != null
                && jdkClient
                && server.usesTls()
                && System.getProperty(WITHHELD_SCHEMES, "Basic").contains("Basic")) {
            throw cluster.refuse(
                    FIELD, "has a password, which Java sends only if it is started with -D" + WITHHELD_SCHEMES + "=");
        }
        String port = proxy.getPort() >= 0 ? "" : scheme.equals("http") ? ":80" : ":1080";
        return scheme + "://" + proxy.getRawAuthority() + port;
    }

    private static URI parse(Section cluster) {
        try {
            URI proxy = new URI(cluster.text(FIELD));
            if (proxy.getScheme() != null && proxy.getHost() != null) {
                return proxy;
            }
        } catch (URISyntaxException e) {
            // Refused below.
        }
        throw cluster.refuse(FIELD, "is no URL; write it as http://HOST:PORT");
    }
}
