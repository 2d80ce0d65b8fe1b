package dev.sandglass.api.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** The only network port of the controller and of the agent: health, readiness and metrics. */
public final class Probes implements AutoCloseable {
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Each check gives the problem, or nothing if all is well. */
    public Probes(
            int port, Supplier<Optional<String>> health, Supplier<Optional<String>> readiness, Supplier<String> metrics)
            throws IOException {
        server = HttpServer.create(new InetSocketAddress(port), 0);
        server.createContext("/healthz", exchange -> check(exchange, health.get()));
        server.createContext("/readyz", exchange -> check(exchange, readiness.get()));
        server.createContext("/metrics", exchange -> send(exchange, 200, metrics.get()));
        server.setExecutor(threads);
        server.start();
    }

    private static void check(HttpExchange exchange, Optional<String> problem) throws IOException {
        send(exchange, problem.isPresent() ? 503 : 200, problem.orElse("ok") + "\n");
    }

    private static void send(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }
}
