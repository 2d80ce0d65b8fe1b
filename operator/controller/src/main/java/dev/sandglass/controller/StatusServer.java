package dev.sandglass.controller;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves /healthz, /readyz and /metrics for as long as the process lives. */
final class StatusServer {
    private StatusServer() {}

    /** Both probes fail while there is a problem. A standby is as ready as the leader, or no rollout would end. */
    static void start(InetSocketAddress address, Supplier<Optional<String>> problem, Supplier<String> metrics)
            throws IOException {
        HttpServer server = HttpServer.create(address, 0);
        server.createContext("/healthz", exchange -> probe(exchange, problem.get()));
        server.createContext("/readyz", exchange -> probe(exchange, problem.get()));
        server.createContext("/metrics", exchange -> send(exchange, 200, metrics.get()));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    private static void probe(HttpExchange exchange, Optional<String> problem) throws IOException {
        send(exchange, problem.isPresent() ? 503 : 200, problem.orElse("ok") + "\n");
    }

    private static void send(HttpExchange exchange, int code, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(code, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
