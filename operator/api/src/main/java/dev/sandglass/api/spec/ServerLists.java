package dev.sandglass.api.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Lists without holding the answer whole, as Fabric8 would, so that only the trimmed items take memory. */
public final class ServerLists {
    /**
     * How many objects an informer asks for at a time. It does hold each answer whole, several informers list at once, and
     * an object can have 3 MB.
     */
    public static final long INFORMER_PAGE = 5;

    private static final int MAX_ERROR_BYTES = 1024;

    private ServerLists() {}

    /** Throws {@link KubernetesClientException}, as the client's own list does. */
    public static <L> L get(KubernetesClient client, String path, Map<String, String> query, TypeReference<L> type) {
        String url = URLUtils.join(client.getMasterUrl().toString(), path)
                + query.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
                        .collect(Collectors.joining("&", "?", ""));
        HttpClient http = client.getHttpClient();
        HttpRequest request = http.newHttpRequestBuilder()
                .uri(url)
                .timeout(client.getConfiguration().getRequestTimeout(), TimeUnit.MILLISECONDS)
                .build();
        try {
            HttpResponse<InputStream> response =
                    http.sendAsync(request, InputStream.class).get();
            try (InputStream body = response.body()) {
                if (!response.isSuccessful()) {
                    String answer = new String(body.readNBytes(MAX_ERROR_BYTES), UTF_8);
                    throw new KubernetesClientException("cannot list " + path + ": " + answer, response.code(), null);
                }
                return client.getKubernetesSerialization().unmarshal(body, type);
            }
        } catch (IOException | ExecutionException e) {
            throw new KubernetesClientException("cannot list " + path + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KubernetesClientException("interrupted while listing " + path, e);
        }
    }
}
