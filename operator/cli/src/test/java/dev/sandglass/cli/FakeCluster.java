package dev.sandglass.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** An API server on loopback that gives set answers, and the command aimed at it. A watch gets one event at most. */
public final class FakeCluster implements AutoCloseable {
    public static final String RESOURCES = "/apis/sandglass.dev/v1alpha1/namespaces/team/";

    record Outcome(int exitCode, String stdout, String stderr) {}

    public record Request(String method, String path, String query, String body) {}

    private record Answer(int code, String body) {}

    private final HttpServer server;
    private final Path kubeconfig;
    private final Map<String, Function<Request, Answer>> answers = new ConcurrentHashMap<>();
    private final List<Request> requests = new CopyOnWriteArrayList<>();

    public FakeCluster(Path folder) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
        kubeconfig = folder.resolve("kubeconfig");
        aimAt(server.getAddress().getPort());
    }

    void aimAt(int port) throws IOException {
        Files.writeString(kubeconfig, """
                apiVersion: v1
                kind: Config
                current-context: first
                clusters: [{name: fake, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: user, user: {token: token}}]
                contexts:
                  - {name: first, context: {cluster: fake, user: user, namespace: team}}
                  - {name: second, context: {cluster: fake, user: user, namespace: other}}
                """.formatted(port));
    }

    public static JsonNode yaml(String text) {
        return new KubernetesSerialization().unmarshal("---\n" + text, JsonNode.class);
    }

    /** Any query after the path is ignored. */
    public void answer(String path, String yaml) {
        answer(path, request -> yaml(yaml));
    }

    /** A reply with a code, as a Status has, is a refusal. */
    public void answer(String path, Function<Request, JsonNode> reply) {
        answers.put(path, reply.andThen(body -> new Answer(body.path("code").asInt(200), body.toString())));
    }

    /** Applies a JSON merge patch. */
    static void merge(ObjectNode target, JsonNode patch) {
        patch.forEachEntry((key, value) -> {
            if (value.isNull()) {
                target.remove(key);
            } else if (value.isObject()) {
                merge(target.withObjectProperty(key), value);
            } else {
                target.set(key, value);
            }
        });
    }

    public void refuse(String path, int code, String message) {
        answers.put(path, request -> refusal(code, message));
    }

    /** Unlike a 404 for an unknown kind, this one names the object. */
    public void refuseAsMissing(String path) {
        String status = "{apiVersion: v1, kind: Status, status: Failure, code: 404, details: {name: it}}";
        answers.put(path, request -> new Answer(404, yaml(status).toString()));
    }

    public Path kubeconfig() {
        return kubeconfig;
    }

    public List<Request> requests() {
        return requests;
    }

    /** The words are split at spaces. */
    Outcome run(String words) {
        var stdout = new ByteArrayOutputStream();
        Outcome outcome = run(words, stdout);
        return new Outcome(outcome.exitCode(), stdout.toString(UTF_8), outcome.stderr());
    }

    Outcome run(String words, OutputStream stdout) {
        var stderr = new ByteArrayOutputStream();
        List<String> arguments = new ArrayList<>(List.of("--kubeconfig", kubeconfig.toString()));
        arguments.addAll(List.of(words.split(" ", -1)));
        int exitCode = Main.run(
                new Shell("sandglass", InputStream.nullInputStream(), stdout, stderr, false, false), arguments);
        return new Outcome(exitCode, "", stderr.toString(UTF_8));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            Request request = new Request(
                    exchange.getRequestMethod(),
                    path,
                    exchange.getRequestURI().getQuery(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            requests.add(request);
            Answer answer = answers.getOrDefault(path, any -> refusal(404, "the server could not find the resource"))
                    .apply(request);
            byte[] body = (answer.body() + "\n").getBytes(UTF_8);
            exchange.sendResponseHeaders(answer.code(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static Answer refusal(int code, String message) {
        String status = "{apiVersion: v1, kind: Status, status: Failure, code: %d, message: '%s'}";
        return new Answer(code, yaml(status.formatted(code, message)).toString());
    }
}
