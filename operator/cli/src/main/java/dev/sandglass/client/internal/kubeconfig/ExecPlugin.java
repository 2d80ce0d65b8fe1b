package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Failures;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** The program that a user's {@code exec} names. It prints a credential, and its stderr is this process's. */
final class ExecPlugin {
    private static final String CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";

    private final Kubeconfig.Context context;
    private final Section exec;
    private final boolean interactive;

    ExecPlugin(Kubeconfig.Context context, boolean mayAskUser) {
        this.context = context;
        exec = context.user().map("exec");
        String mode = exec.text("interactiveMode");
        if (!mode.matches("|Never|IfAvailable|Always")) {
            throw exec.refuse("interactiveMode", "must be Never, IfAvailable or Always");
        }
        if (mode.equals("Always") && !mayAskUser) {
            throw exec.refuse("interactiveMode", "is Always, which needs the sandglass command on a terminal");
        }
        interactive = mayAskUser && !mode.equals("Never");
    }

    Credential run() {
        Process process = start();
        // A read cannot be interrupted, and a plugin may wait long for its user.
        FutureTask<byte[]> output = new FutureTask<>(() -> {
            process.getOutputStream().close();
            return process.getInputStream().readAllBytes();
        });
        Utils.daemonThreadFactory(this).newThread(output).start();
        try {
            String printed = new String(output.get(), UTF_8);
            if (process.waitFor() != 0) {
                throw failed("exited with " + process.exitValue() + "; see what it wrote to stderr");
            }
            return credential(printed);
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        } catch (ExecutionException e) {
            throw failed("could not be read (" + e.getCause() + ")");
        } finally {
            process.destroy();
        }
    }

    private Process start() {
        String program = exec.required("command");
        boolean isPath = program.contains("/") || program.contains(File.separator);
        List<String> words =
                new ArrayList<>(List.of(isPath ? exec.path("command").toString() : program));
        words.addAll(exec.texts("args"));
        ProcessBuilder builder = new ProcessBuilder(words)
                .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE)
                .redirectError(Redirect.INHERIT);
        try {
            exec.maps("env")
                    .forEach(variable -> builder.environment().put(variable.required("name"), variable.text("value")));
            builder.environment().put("KUBERNETES_EXEC_INFO", info().toString());
            return builder.start();
        } catch (IllegalArgumentException e) {
            throw exec.refuse("env", "has a name or value that no variable can have");
        } catch (IOException e) {
            String hint =
                    exec.has("installHint") ? "\n" + exec.text("installHint").strip() : "; install it";
            throw exec.refuse("command", "names " + words.get(0) + ", which cannot be started" + hint);
        }
    }

    private JsonNode info() {
        ObjectNode info = JsonNodeFactory.instance
                .objectNode()
                .put("kind", "ExecCredential")
                .put("apiVersion", exec.required("apiVersion"));
        ObjectNode spec = info.putObject("spec");
        if (exec.flag("provideClusterInfo")) {
            describe(context.cluster(), spec.putObject("cluster"));
        }
        spec.put("interactive", interactive);
        return info;
    }

    private static void describe(Section cluster, ObjectNode info) {
        for (String field : List.of("server", "tls-server-name", "proxy-url")) {
            if (cluster.has(field)) {
                info.put(field, cluster.text(field));
            }
        }
        for (String field : List.of("insecure-skip-tls-verify", "disable-compression")) {
            if (cluster.flag(field)) {
                info.put(field, true);
            }
        }
        cluster.content("certificate-authority").ifPresent(pem -> info.put("certificate-authority-data", pem));
        info.set(
                "config",
                cluster.maps("extensions").stream()
                        .filter(extension -> extension.text("name").equals(CLUSTER_EXTENSION))
                        .findFirst()
                        .map(extension -> extension.json().get("extension"))
                        .orElse(null));
    }

    private Credential credential(String printed) {
        JsonNode answer = parse(printed);
        if (!answer.path("apiVersion").asText().equals(exec.text("apiVersion"))) {
            throw failed("printed no ExecCredential of the version in exec.apiVersion");
        }
        JsonNode status = answer.path("status");
        String token = status.path("token").asText("");
        String certificate = status.path("clientCertificateData").asText("");
        if (token.isEmpty() && certificate.isEmpty()) {
            throw failed("printed neither a token nor a certificate");
        }
        String key = status.path("clientKeyData").asText("");
        return new Credential(
                token.isEmpty() ? Optional.empty() : Credential.bearer(token, exec, "command"),
                certificate.isEmpty()
                        ? Optional.empty()
                        : Optional.of(ClientCertificate.parse(certificate.getBytes(UTF_8), key.getBytes(UTF_8))
                                .orElseThrow(() -> failed("printed a certificate or key that cannot be used"))),
                expiry(status.path("expirationTimestamp").asText("")));
    }

    private JsonNode parse(String printed) {
        try {
            return Objects.requireNonNullElse(
                    context.kubeconfig().serialization().unmarshal(printed, JsonNode.class), MissingNode.getInstance());
        } catch (RuntimeException e) {
            // Its message may quote a token.
            return MissingNode.getInstance();
        }
    }

    private Instant expiry(String timestamp) {
        try {
            return timestamp.isEmpty()
                    ? Instant.MAX
                    : OffsetDateTime.parse(timestamp).toInstant();
        } catch (DateTimeParseException e) {
            throw failed("printed an expirationTimestamp that is not RFC 3339");
        }
    }

    private SandglassException failed(String problem) {
        return ClientReason.UNAUTHORIZED.because(
                exec.name("command") + " names " + exec.text("command") + ", which " + problem);
    }
}
