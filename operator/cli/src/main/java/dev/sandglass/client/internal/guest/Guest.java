package dev.sandglass.client.internal.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Failures;
import dev.sandglass.client.internal.Progress;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.Waiter;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs commands in a running sandbox. */
public record Guest(Cluster cluster, Resource sandbox) {

    private static final Pattern NO_PROGRAM =
            Pattern.compile("(error finding executable|failed to load) .*: no such file or directory");
    /** The kubelet's and containerd's words. After any others, the command may have run. */
    private static final Pattern TOO_EARLY = Pattern.compile("container not found|container is in \\w+ state");

    private static final Set<String> SHELLS = Set.of("sh", "/bin/sh");
    private static final Set<Integer> POLICY_REFUSALS = Set.of(400, 403, 422);
    /** What a command returns whose sandbox dies under it. The status tells why only a little later. */
    private static final List<Integer> ENDS_WITH_SANDBOX = List.of(128, 137);

    private static final Duration STATUS_DELAY = Duration.ofSeconds(30);

    /**
     * Returns the command's exit code. Its output is written on the calling thread. If this throws, the command is ended.
     *
     * @throws UncheckedIOException if one of the invocation's streams fails
     */
    public int run(Invocation invocation) {
        int code = runToEnd(invocation);
        if (ENDS_WITH_SANDBOX.contains(code) && !answers(invocation.container())) {
            Resource after = awaitEnd();
            if (after.phase() == Phase.FAILED) {
                throw SandboxOperations.wrongPhase(after, "run a command in");
            }
        }
        if (invocation.surroundings().needsShell()
                && (code == Surroundings.NO_FOLDER || code == Surroundings.NO_PROGRAM)) {
            requireStart(invocation);
        }
        return code;
    }

    /** The command may have chosen that exit code itself. */
    private void requireStart(Invocation invocation) {
        Surroundings surroundings = invocation.surroundings();
        int code = runSilently(surroundings.rehearsal(invocation.command()), invocation.container());
        if (code == Surroundings.NO_FOLDER) {
            throw ClientReason.NOT_FOUND.because(
                    "%s has no folder \"%s\" that its user may enter; check the path, or create it"
                            .formatted(sandbox, surroundings.folder()));
        } else if (code == Surroundings.NO_PROGRAM) {
            throw noProgram(invocation.command().get(0));
        }
    }

    private int runSilently(List<String> command, @Nullable String container) {
        OutputStream nowhere = OutputStream.nullOutputStream();
        return runToEnd(
                new Invocation(command, Surroundings.NONE, container, null, nowhere, nowhere, STATUS_DELAY, null));
    }

    /** Only a live guest can say that it lacks a program, so git's own 128 costs no wait. */
    private boolean answers(@Nullable String container) {
        try {
            runSilently(List.of("/.no-program"), container);
            return false;
        } catch (SandglassException e) {
            return ClientReason.NO_SUCH_PROGRAM.matches(e);
        }
    }

    private Resource awaitEnd() {
        try {
            return new Waiter(cluster, STATUS_DELAY, Progress.NONE)
                    .untilItShows(sandbox, latest -> latest.phase() != Phase.RUNNING && !latest.takesCommands());
        } catch (SandglassException e) {
            return sandbox;
        }
    }

    private int runToEnd(Invocation invocation) {
        // An early command may have to be sent again, and its input cannot be.
        if (sandbox.takesCommands() && (invocation.stdin() != null || invocation.terminal() != null)) {
            return onceReady().runToEnd(invocation);
        }
        Sessions sessions = cluster.commands().sessions();
        Sessions.Place place = Sessions.Place.of(sandbox, invocation.container());
        Session session;
        try {
            // The pod has no address yet by which to tell its session.
            boolean suits = Session.canRun(invocation) && !sandbox.takesCommands();
            session = suits ? sessions.take(place, () -> connector(invocation)) : null;
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        }
        if (session == null) {
            return tryToRun(invocation, connector(invocation), true);
        }
        ExecAttempt attempt = new ExecAttempt(invocation, session);
        ExecAttempt.Outcome outcome;
        try {
            outcome = runRegistered(attempt, limit(invocation));
        } catch (ExecutionException e) {
            throw Failures.of(e, cluster.server());
        } finally {
            sessions.giveBack(place, session);
        }
        return conclude(invocation, attempt, outcome);
    }

    private ExecAttempt.Connector connector(Invocation invocation) {
        String url = new GuestPod(cluster, sandbox).url("exec", invocation.container()) + "&stdout=true";
        return (command, stdin, terminal, listener) -> connect(url, command, stdin, terminal, listener);
    }

    private static Duration limit(Invocation invocation) {
        return invocation.timeout() == null ? Durations.LIMIT : invocation.timeout();
    }

    /** A tether that the node or an admission policy refuses has started nothing, so the command can run without one. */
    private int tryToRun(Invocation invocation, ExecAttempt.Connector connector, boolean tethered) {
        ExecAttempt attempt = new ExecAttempt(invocation, connector, tethered);
        ExecAttempt.Outcome outcome;
        try {
            outcome = runRegistered(attempt, limit(invocation));
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof WebSocketHandshakeException refusal) || refusal.getResponse() == null) {
                throw Failures.of(e, cluster.server());
            }
            int code = refusal.getResponse().code();
            if (tethered && POLICY_REFUSALS.contains(code)) {
                return tryToRun(invocation, connector, false);
            }
            if (sandbox.takesCommands()) {
                return onceReady().runToEnd(invocation);
            }
            throw refused(code, invocation);
        }
        if (tethered && outcome instanceof ExecAttempt.Status answer) {
            JsonNode status = parsed(answer.json());
            if (exitCode(status).isEmpty()
                    && Tether.isUnknownIn(status.path("message").asText())) {
                return tryToRun(invocation, connector, false);
            }
        }
        return conclude(invocation, attempt, outcome);
    }

    private JsonNode parsed(String json) {
        return cluster.serialization().unmarshal(json, JsonNode.class);
    }

    private int conclude(Invocation invocation, ExecAttempt attempt, ExecAttempt.Outcome outcome) {
        if (outcome instanceof ExecAttempt.Exited exited) {
            return exited.code();
        } else if (outcome instanceof ExecAttempt.Status answer) {
            JsonNode status = parsed(answer.json());
            OptionalInt code = exitCode(status);
            if (code.isPresent() && attempt.isFramed()) {
                throw broken(invocation, "on its way to the node");
            } else if (code.isPresent()) {
                return code.getAsInt();
            }
            String message = status.path("message").asText();
            if (sandbox.takesCommands() && TOO_EARLY.matcher(message).find()) {
                return onceReady().runToEnd(invocation);
            }
            throw notStarted(invocation, message);
        } else if (outcome instanceof ExecAttempt.NotStarted failure) {
            String entry = failure.log().lines().reduce("{}", (earlier, later) -> later);
            throw notStarted(invocation, parsed(entry).path("msg").asText("the node has not said why"));
        } else if (outcome instanceof ExecAttempt.Broken broken) {
            throw broken(invocation, broken.cause());
        }
        String program = invocation.command().get(0);
        String fate = (attempt.isOver() ? "has been ended in " : "may still be running in ") + sandbox;
        throw outcome instanceof ExecAttempt.TimedOut
                ? ClientReason.TIMEOUT.because("%s did not end within %s, and %s"
                        .formatted(program, Durations.format(limit(invocation)), fate))
                : ClientReason.CLOSED.because("the client has been closed, and %s %s".formatted(program, fate));
    }

    /** The node may have told of the container's start before containerd had noted it. */
    private Guest onceReady() {
        Waiter waiter = new Waiter(cluster, Waiter.DEFAULT_TIMEOUT, Progress.NONE);
        return new Guest(cluster, new SandboxOperations(waiter).awaitRunning(waiter.settled(sandbox)));
    }

    private ExecAttempt.Outcome runRegistered(ExecAttempt attempt, Duration limit) throws ExecutionException {
        cluster.commands().add(attempt);
        try {
            return attempt.run(TimeUnit.NANOSECONDS.convert(limit));
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            attempt.onceClosed(() -> cluster.commands().remove(attempt));
        }
    }

    private WebSocket connect(
            String execUrl, List<String> command, boolean stdin, boolean terminal, ExecSocket listener)
            throws InterruptedException, ExecutionException {
        StringBuilder url = new StringBuilder(execUrl)
                .append(terminal ? "&tty=true" : "&stderr=true")
                .append(stdin ? "&stdin=true" : "");
        command.forEach(word -> url.append("&command=").append(URLEncoder.encode(word, UTF_8)));
        CompletableFuture<WebSocket> opening = cluster.client()
                .getHttpClient()
                .newWebSocketBuilder()
                .subprotocol(ExecSocket.PROTOCOL)
                .uri(URI.create(url.toString()))
                .connectTimeout(1, TimeUnit.MINUTES)
                .buildAsync(listener);
        try {
            return opening.get();
        } catch (InterruptedException e) {
            // The request is on its way, and will start the command.
            var unused = opening.thenAccept(listener::close);
            throw e;
        }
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

    /** Empty if the command has not started. */
    private static OptionalInt exitCode(JsonNode status) {
        if (status.path("status").asText().equals("Success")) {
            return OptionalInt.of(0);
        }
        for (JsonNode cause : status.at("/details/causes")) {
            if (cause.path("reason").asText().equals("ExitCode")) {
                return OptionalInt.of(cause.path("message").asInt(-1));
            }
        }
        return OptionalInt.empty();
    }

    private SandglassException notStarted(Invocation invocation, String message) {
        // The API server, the kubelet and containerd each put their words around the runtime's.
        String cause = message.replaceFirst(
                        "(?s)^(.*OCI runtime exec failed: )?(executing processes for container: )?", "")
                .replaceFirst("\\s*: unknown$", "");
        return NO_PROGRAM.matcher(cause).find() ? noProgram(invocation.words().get(0)) : failed(invocation, cause);
    }

    private SandglassException noProgram(String program) {
        String advice = SHELLS.contains(program)
                ? "command lines, working folders, variables and copies of files need an image with a shell"
                : "check its name and the image, or put a command line after sh -c";
        return ClientReason.NO_SUCH_PROGRAM.because("%s has no program \"%s\"; %s".formatted(sandbox, program, advice));
    }

    private SandglassException broken(Invocation invocation, String how) {
        return failed(invocation, "the connection ended before the command did (" + how + ")");
    }

    /** The sandbox's state is the better cause, if it has changed since it was read. */
    private SandglassException failed(Invocation invocation, String cause) {
        Resource now = cluster.refresh(sandbox);
        return now.phase() == Phase.RUNNING || now.takesCommands()
                ? ClientReason.EXEC_FAILED.because(
                        "cannot run " + invocation.command().get(0) + " in " + sandbox + ": " + cause)
                : SandboxOperations.wrongPhase(now, "run a command in");
    }
}
