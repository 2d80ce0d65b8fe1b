package dev.sandglass.node.snapshot.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * Gives a proxy its password. For plain HTTP the SDK has two ways, and neither will do: sent in advance, the password
 * reaches the server too, and after a challenge the request is repeated without its body.
 *
 * @param tunnelling answers the proxy's challenge
 * @param plain knows no password
 */
record ProxyLogin(Route.Proxy proxy, SdkHttpClient tunnelling, SdkHttpClient plain) implements SdkHttpClient {
    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        if (request.httpRequest().protocol().equals("https")) {
            return tunnelling.prepareRequest(request);
        }
        String login = Base64.getEncoder().encodeToString((proxy.user() + ":" + proxy.password()).getBytes(UTF_8));
        return plain.prepareRequest(HttpExecuteRequest.builder()
                .request(request.httpRequest().toBuilder()
                        .putHeader("Proxy-Authorization", "Basic " + login)
                        .build())
                .contentStreamProvider(request.contentStreamProvider().orElse(null))
                .build());
    }

    @Override
    public void close() {
        try (plain) {
            tunnelling.close();
        }
    }
}
