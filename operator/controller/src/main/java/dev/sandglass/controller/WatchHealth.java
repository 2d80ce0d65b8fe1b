package dev.sandglass.controller;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether the latest list or watch of each informer was answered. An informer that is refused retries for ever
 * and calls itself running, and the SDK calls that healthy.
 */
final class WatchHealth implements Interceptor {
    private static final Pattern COLLECTION =
            Pattern.compile(".*(?:/api|/apis/[^/]+)/v[^/]+/(?:namespaces/(?<namespace>[^/]+)/)?(?<resource>\\w+)");
    private static final Pattern SELECTOR = Pattern.compile("fieldSelector=[^&]*");

    private final Map<String, String> failures = new ConcurrentSkipListMap<>();

    private final List<String> namespaces;

    /** Takes the namespaces that are watched one by one, if any are. */
    WatchHealth(List<String> namespaces) {
        this.namespaces = namespaces;
    }

    Optional<String> problem() {
        return failures.values().stream().findFirst();
    }

    @Override
    public void after(
            HttpRequest request, HttpResponse<?> response, AsyncBody.@Nullable Consumer<List<ByteBuffer>> consumer) {
        note(request, response.code() < 400 ? null : "HTTP " + response.code());
    }

    @Override
    public void afterConnectionFailure(HttpRequest request, Throwable failure) {
        note(request, failure.toString());
    }

    private void note(HttpRequest request, @Nullable String failure) {
        URI uri = request.uri();
        Matcher collection = COLLECTION.matcher(uri.getPath());
        if (!request.method().equals("GET") || !collection.matches()) {
            return;
        }
        String namespace = collection.group("namespace");
        if (namespace != null && !namespaces.contains(namespace)) {
            return;
        }
        Matcher selector = SELECTOR.matcher(Objects.toString(uri.getQuery(), ""));
        String informer = uri.getPath() + (selector.find() ? selector.group() : "");
        if (failure == null) {
            failures.remove(informer);
        } else {
            failures.put(
                    informer,
                    "cannot watch " + collection.group("resource") + (namespace == null ? "" : " in " + namespace)
                            + ": " + failure);
        }
    }
}
