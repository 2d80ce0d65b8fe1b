package dev.sandglass.client.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Watches for the controller's answer to a write, over the connection that is open. It mostly comes within milliseconds,
 * which an informer would spend on a list and on a connection of its own. Any trouble is left to an informer.
 */
final class Answers {
    private static final int SECONDS = 10;

    /** Java 17 fails each request beyond the streams that a server allows on one connection, which may be only 100. */
    private final Semaphore streams = new Semaphore(32);

    /**
     * Tells each state after the written one, or empty once the object has gone. The result completes, and never with a
     * failure, when it tells no more. Cancel it to end it sooner.
     */
    CompletableFuture<?> watch(
            KubernetesClient client, String collection, Resource written, Consumer<Optional<Resource>> listener) {
        if (!streams.tryAcquire()) {
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> over =
                new CompletableFuture<Boolean>().completeOnTimeout(true, SECONDS, TimeUnit.SECONDS);
        var unused = over.whenComplete((any, failure) -> streams.release());
        String url = "%s?watch=true&fieldSelector=metadata.name%%3D%s&resourceVersion=%s&timeoutSeconds=%s"
                .formatted(collection, written.name(), written.text("/metadata/resourceVersion"), SECONDS);
        Lines events = new Lines(line -> {
            JsonNode event =
                    client.getKubernetesSerialization().unmarshal(new ByteArrayInputStream(line), JsonNode.class);
            Resource later = new Resource(written.kind(), event.path("object"));
            // A refusal or an error comes as a Status, which has no UID.
            if (!later.uid().equals(written.uid())) {
                over.complete(true);
            } else if (!over.isDone()) {
                boolean hasGone = event.path("type").asText().equals("DELETED");
                listener.accept(hasGone ? Optional.empty() : Optional.of(later));
            }
        });
        HttpClient http = client.getHttpClient();
        unused = http.consumeBytes(
                        http.newHttpRequestBuilder().uri(url).forStreaming().build(), events)
                .thenCompose(response -> {
                    AsyncBody body = response.body();
                    var unusedCancel = over.whenComplete((any, failure) -> body.cancel());
                    body.consume();
                    return body.done();
                })
                .handle((any, failure) -> over.complete(true));
        return over;
    }

    private static final class Lines implements AsyncBody.Consumer<List<ByteBuffer>> {
        private final Consumer<byte[]> reader;
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        Lines(Consumer<byte[]> reader) {
            this.reader = reader;
        }

        @Override
        public void consume(List<ByteBuffer> buffers, AsyncBody body) {
            for (ByteBuffer buffer : buffers) {
                while (buffer.hasRemaining()) {
                    byte next = buffer.get();
                    line.write(next);
                    if (next == '\n') {
                        reader.accept(line.toByteArray());
                        line.reset();
                    }
                }
            }
            body.consume();
        }
    }
}
