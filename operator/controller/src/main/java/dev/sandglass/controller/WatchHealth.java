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
    private static final Pattern COLLECTION = Pattern.compile(".*(?:/api|/apis/[^/]+)/v[^/]+/(\\w+)");
    private static final Pattern SELECTOR = Pattern.compile("fieldSelector=[^&]*");

    private final Map<String, String> failures = new ConcurrentSkipListMap<>();

    Optional<String> problem() {
        return failures.values().stream().findFirst();
    }

    @Override
    public void after(
            HttpRequest request, HttpResponse<?> response, AsyncBody.@Nullable Consumer<List<ByteBuffer>> consumer) {
        note(request.uri(), response.code() < 400 ? null : "HTTP " + response.code());
    }

    @Override
    public void afterConnectionFailure(HttpRequest request, Throwable failure) {
        note(request.uri(), failure.toString());
    }

    private void note(URI uri, @Nullable String failure) {
        Matcher collection = COLLECTION.matcher(uri.getPath());
        if (!collection.matches() || collection.group(1).endsWith("reviews")) {
            return;
        }
        Matcher selector = SELECTOR.matcher(Objects.toString(uri.getQuery(), ""));
        String informer = uri.getPath() + (selector.find() ? selector.group() : "");
        if (failure == null) {
            failures.remove(informer);
        } else {
            failures.put(informer, "cannot watch " + collection.group(1) + ": " + failure);
        }
    }
}
