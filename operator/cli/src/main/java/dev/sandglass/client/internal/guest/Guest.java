package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Failures;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.Sandboxes;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs commands in a running sandbox. */
public record Guest(Cluster cluster, Resource sandbox) {

    private static final Pattern NO_PROGRAM =
            Pattern.compile("(error finding executable|failed to load) .*: no such file or directory");
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(5);
    private static final String DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

    /**
     * Returns the command's exit code. Its output is written on the calling thread.
     *
     * @throws UncheckedIOException if one of the invocation's streams fails
     */
    public int run(Invocation invocation) {
        ExecSocket exec = new ExecSocket(LONGEST_SILENCE);
        try {
            WebSocket socket = open(invocation, exec);
            try {
                if (invocation.terminal() != null) {
                    invocation.terminal().reportSize(size -> exec.resize(socket, size));
                }
                if (invocation.stdin() != null) {
                    exec.feed(socket, invocation.stdin());
                }
                return relay(invocation, exec, socket);
            } finally {
                exec.close(socket);
            }
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private WebSocket open(Invocation invocation, ExecSocket exec) throws InterruptedException {
        String pod = "/api/v1/namespaces/" + cluster.namespace() + "/pods/" + sandbox.text("/status/podName");
        StringBuilder url = new StringBuilder(cluster.server() + pod + "/exec?stdout=true")
                .append(invocation.terminal() == null ? "&stderr=true" : "&tty=true")
                .append(invocation.stdin() == null ? "" : "&stdin=true")
                .append("&container=" + URLEncoder.encode(container(pod, invocation.container()), UTF_8));
        invocation.command().forEach(word -> url.append("&command=").append(URLEncoder.encode(word, UTF_8)));
        try {
            return cluster.client()
                    .getHttpClient()
                    .newWebSocketBuilder()
                    .subprotocol(ExecSocket.PROTOCOL)
                    .uri(URI.create(url.toString()))
                    .connectTimeout(1, TimeUnit.MINUTES)
                    .buildAsync(exec)
                    .get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refusal && refusal.getResponse() != null) {
                throw refused(refusal.getResponse().code(), invocation);
            }
            throw Failures.of(e, cluster.server());
        }
    }

    /** Chooses as kubectl does. */
    private String container(String podPath, @Nullable String asked) {
        JsonNode pod = cluster.read(podPath);
        List<String> names = new ArrayList<>();
        for (String group : List.of("/spec/containers", "/spec/initContainers")) {
            pod.at(group).forEach(container -> names.add(container.path("name").asText()));
        }
        if (asked != null && !names.contains(asked)) {
            throw ClientReason.NOT_FOUND.because(
                    sandbox + " has no container \"" + asked + "\"; choose from " + String.join(", ", names));
        }
        String preferred =
                pod.at("/metadata/annotations").path(DEFAULT_CONTAINER).asText();
        return asked != null ? asked : names.contains(preferred) ? preferred : names.get(0);
    }

    // The answer's body, which would name the cause, is lost in the handshake.
    private SandglassException refused(int code, Invocation invocation) {
        return switch (code) {
            case 401, 403 ->
                Failures.ofStatus(
                        new StatusBuilder()
                                .withCode(code)
                                .withMessage(
                                        "you cannot get and create pods/exec in the namespace " + cluster.namespace())
                                .build(),
                        cluster.server(),
                        null);
            default ->
                failed(
                        invocation,
                        "the cluster answered " + code + "; see kubectl describe pod "
                                + sandbox.text("/status/podName"));
        };
    }

    private int relay(Invocation invocation, ExecSocket exec, WebSocket socket)
            throws InterruptedException, IOException {
        Duration limit = invocation.timeout() == null ? Durations.LIMIT : invocation.timeout();
        long start = System.nanoTime();
        while (true) {
            long left = TimeUnit.NANOSECONDS.convert(limit) - (System.nanoTime() - start);
            ExecSocket.Event event = exec.next(socket, left);
            if (event instanceof ExecSocket.Message message) {
                if (message.channel() == ExecSocket.Message.STATUS) {
                    return exitCode(UTF_8.decode(message.data()).toString(), invocation);
                }
                write(
                        message.data(),
                        message.channel() == ExecSocket.Message.STDOUT ? invocation.stdout() : invocation.stderr());
                socket.request();
            } else if (event instanceof ExecSocket.StdinFailed failure) {
                throw failure.cause() instanceof IOException cause ? cause : new IOException(failure.cause());
            } else if (event instanceof ExecSocket.Closed closed) {
                throw failed(invocation, "the connection ended before the command did (" + closed.cause() + ")");
            } else {
                throw ClientReason.TIMEOUT.because("%s did not end within %s, and may still be running in %s"
                        .formatted(invocation.command().get(0), Durations.format(limit), sandbox));
            }
        }
    }

    private int exitCode(String json, Invocation invocation) {
        JsonNode status = cluster.serialization().unmarshal(json, JsonNode.class);
        if (status.path("status").asText().equals("Success")) {
            return 0;
        }
        for (JsonNode cause : status.at("/details/causes")) {
            if (cause.path("reason").asText().equals("ExitCode")) {
                return cause.path("message").asInt(-1);
            }
        }
        // The API server, the kubelet and containerd each put their words around the runtime's.
        String cause = status.path("message")
                .asText()
                .replaceFirst("(?s)^.*OCI runtime exec failed: (executing processes for container: )?", "")
                .replaceFirst("\\s*: unknown$", "");
        String program = invocation.command().get(0);
        if (NO_PROGRAM.matcher(cause).find()) {
            throw ClientReason.NO_SUCH_PROGRAM.because(
                    "%s has no program \"%s\"; check its name and the image, or put a command line after sh -c"
                            .formatted(sandbox, program));
        }
        throw failed(invocation, cause);
    }

    /** The sandbox's state is the better cause, if it has changed since it was read. */
    private SandglassException failed(Invocation invocation, String cause) {
        Resource now = cluster.refresh(sandbox);
        return now.phase() == Phase.RUNNING
                ? ClientReason.EXEC_FAILED.because(
                        "cannot run " + invocation.command().get(0) + " in " + sandbox + ": " + cause)
                : Sandboxes.wrongPhase(now, "run a command in");
    }

    private static void write(ByteBuffer data, OutputStream stream) throws IOException {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        stream.write(bytes);
        stream.flush();
    }
}
