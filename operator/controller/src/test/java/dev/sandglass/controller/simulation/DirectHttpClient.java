package dev.sandglass.controller.simulation;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.StandardHttpHeaders;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.fabric8.kubernetes.client.http.WebSocketUpgradeResponse;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Takes a Kubernetes client's requests straight to a simulated API server, on the caller's thread. */
final class DirectHttpClient
        extends StandardHttpClient<DirectHttpClient, HttpClient.Factory, DirectHttpClient.Builder> {
    private final SimulatedApi api;

    private DirectHttpClient(Builder builder, SimulatedApi api) {
        super(builder, new AtomicBoolean());
        this.api = api;
    }

    static final class Builder extends StandardHttpClientBuilder<DirectHttpClient, HttpClient.Factory, Builder> {
        private final SimulatedApi api;

        Builder(SimulatedApi api) {
            super(null);
            this.api = api;
        }

        @Override
        public DirectHttpClient build() {
            return new DirectHttpClient(this, api);
        }

        @Override
        protected Builder newInstance(HttpClient.Factory factory) {
            return new Builder(api);
        }
    }

    @Override
    public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(
            StandardHttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
        SimulatedApi.Answer answer = api.answer(request);
        return CompletableFuture.completedFuture(new Response(request, answer, consumer));
    }

    @Override
    public CompletableFuture<WebSocketResponse> buildWebSocketDirect(
            StandardWebSocketBuilder builder, WebSocket.Listener listener) {
        WebSocket socket = new Socket();
        listener.onOpen(socket);
        api.watch(builder.asHttpRequest().uri(), event -> listener.onMessage(socket, event));
        return CompletableFuture.completedFuture(
                new WebSocketResponse(new WebSocketUpgradeResponse(builder.asHttpRequest()), socket));
    }

    @Override
    protected void doClose() {}

    private static final class Response extends StandardHttpHeaders implements HttpResponse<AsyncBody>, AsyncBody {
        private final HttpRequest request;
        private final SimulatedApi.Answer answer;
        private final AsyncBody.Consumer<List<ByteBuffer>> consumer;
        private final AtomicBoolean sent = new AtomicBoolean();
        private final CompletableFuture<Void> done = new CompletableFuture<>();

        Response(HttpRequest request, SimulatedApi.Answer answer, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
            this.request = request;
            this.answer = answer;
            this.consumer = consumer;
        }

        @Override
        public int code() {
            return answer.code();
        }

        @Override
        public AsyncBody body() {
            return this;
        }

        @Override
        public HttpRequest request() {
            return request;
        }

        @Override
        public Optional<HttpResponse<?>> previousResponse() {
            return Optional.empty();
        }

        @Override
        public void consume() {
            if (!sent.getAndSet(true)) {
                try {
                    consumer.consume(List.of(StandardCharsets.UTF_8.encode(answer.json())), this);
                    done.complete(null);
                } catch (Exception e) {
                    done.completeExceptionally(e);
                }
            }
        }

        @Override
        public CompletableFuture<Void> done() {
            return done;
        }

        @Override
        public void cancel() {}
    }

    private static final class Socket implements WebSocket {
        @Override
        public boolean send(ByteBuffer message) {
            return false;
        }

        @Override
        public boolean sendClose(int code, String reason) {
            return true;
        }

        @Override
        public long queueSize() {
            return 0;
        }

        @Override
        public void request() {}
    }
}
