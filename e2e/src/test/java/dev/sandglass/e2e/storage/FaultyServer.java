package dev.sandglass.e2e.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sandglass.node.engine.Digests;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Enough of S3 and STS to take uploads, and to fail the requests that a test names. Like MinIO, it lists no uploads. */
final class FaultyServer implements AutoCloseable {
    /** Instead of a status: the connection breaks. */
    static final int CUT = 0;

    /** The action is such as "put a", "part 2 of a" or "abort a", with the last step of the key. */
    record Request(String action, String digest, String sessionToken) {}

    private final HttpServer server;
    private final List<Request> requests = new ArrayList<>();
    private final Map<String, Queue<Integer>> faults = new HashMap<>();
    private final Map<String, String> sizes = new TreeMap<>();
    private Instant sessionsEnd = Instant.now().plusSeconds(3600);

    FaultyServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    synchronized void fail(String action, Integer... statuses) {
        faults.put(action, new ArrayDeque<>(List.of(statuses)));
    }

    synchronized void endSessionsAt(Instant end) {
        sessionsEnd = end;
    }

    synchronized List<Request> requests(String actionPattern) {
        return requests.stream()
                .filter(request -> request.action().matches(actionPattern))
                .toList();
    }

    private synchronized void serve(HttpExchange exchange) throws IOException {
        String key = exchange.getRequestURI().getPath().replaceFirst("^/[^/]*/?", "");
        boolean sts = exchange.getRequestURI().getPath().equals("/");
        Map<String, String> query = fields(
                sts
                        ? new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        : String.valueOf(exchange.getRequestURI().getRawQuery()));
        String verb = sts ? "assume" : verb(exchange.getRequestMethod(), query);
        String action = (verb + " " + key.replaceFirst(".*/", "")).strip();
        requests.add(new Request(
                action,
                Digests.copy(exchange.getRequestBody(), OutputStream.nullOutputStream()),
                exchange.getRequestHeaders().getFirst("X-Amz-Security-Token")));
        Integer fault = faults.getOrDefault(action, new ArrayDeque<>()).poll();
        if (fault != null && fault == CUT) {
            throw new IOException("breaking off");
        }
        if (fault != null) {
            answer(exchange, fault, "<Error><Code>Trouble</Code><Message>As ordered.</Message></Error>");
            return;
        }
        switch (verb) {
            case "put" -> sizes.put(key, exchange.getRequestHeaders().getFirst("Content-Length"));
            case "delete" -> sizes.remove(key);
            default -> {}
        }
        answer(exchange, verb.equals("get") ? 404 : 200, body(verb, query));
    }

    private static String verb(String method, Map<String, String> query) {
        boolean inUpload = query.containsKey("uploadId");
        return switch (method) {
            case "PUT" -> inUpload ? "part " + query.get("partNumber") + " of" : "put";
            case "POST" -> inUpload ? "complete" : "begin";
            case "DELETE" -> inUpload ? "abort" : "delete";
            default -> query.containsKey("uploads") ? "uploads" : query.containsKey("prefix") ? "list" : "get";
        };
    }

    private String body(String verb, Map<String, String> query) {
        return switch (verb) {
            case "get" -> "<Error><Code>NoSuchKey</Code></Error>";
            case "begin" -> "<Result><UploadId>1</UploadId></Result>";
            case "list" ->
                sizes.entrySet().stream()
                        .filter(object -> object.getKey().startsWith(query.get("prefix")))
                        .map(object -> "<Contents><Key>%s</Key><Size>%s</Size></Contents>"
                                .formatted(object.getKey(), object.getValue()))
                        .collect(Collectors.joining("", "<Result>", "</Result>"));
            case "assume" -> """
                    <Response><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>id</AccessKeyId>
                    <SecretAccessKey>key</SecretAccessKey><SessionToken>for-%s</SessionToken><Expiration>%s</Expiration>
                    </Credentials></AssumeRoleWithWebIdentityResult></Response>""".formatted(query.get("WebIdentityToken"), sessionsEnd);
            default -> "<Result/>";
        };
    }

    private static Map<String, String> fields(String form) {
        return Stream.of(form.split("&", -1))
                .map(field -> (field + "=").split("=", -1))
                .collect(Collectors.toMap(field -> field[0], field -> URLDecoder.decode(field[1], UTF_8)));
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            byte[] bytes = body.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
