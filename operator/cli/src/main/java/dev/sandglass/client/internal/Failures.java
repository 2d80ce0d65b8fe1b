package dev.sandglass.client.internal;

import dev.sandglass.client.SandglassException;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Words what went wrong with a request for the user who made it. */
public final class Failures {
    private Failures() {}

    public static SandglassException of(Throwable failure, String server) {
        if (ExceptionUtils.stream(failure)
                .anyMatch(cause ->
                        cause instanceof InterruptedException || cause.getClass() == InterruptedIOException.class)) {
            return interrupted(failure);
        }
        // A login can fail in the middle of a request.
        SandglassException worded = ExceptionUtils.throwableOfType(failure, SandglassException.class);
        if (worded != null) {
            return worded;
        }
        return ExceptionUtils.stream(failure)
                .flatMap(cause -> cause instanceof KubernetesClientException refused && refused.getStatus() != null
                        ? Stream.of(refused.getStatus())
                        : Stream.empty())
                .findFirst()
                .map(status -> ofStatus(status, server, failure))
                .orElseGet(() -> ClientReason.UNREACHABLE.because(
                        "cannot reach the cluster at " + server + " (" + rootCause(failure)
                                + "); check that it runs, and that the kubeconfig and its context are the right ones",
                        failure));
    }

    public static SandglassException ofStatus(Status status, String server, @Nullable Throwable cause) {
        String said = Objects.toString(status.getMessage(), "").strip();
        int code = Objects.requireNonNullElse(status.getCode(), 0);
        String name = status.getDetails() == null ? null : status.getDetails().getName();
        return switch (code) {
            case 401 ->
                ClientReason.UNAUTHORIZED.because(
                        "the cluster at " + server + " does not accept your credentials; log in again", cause);
            case 403 ->
                ClientReason.FORBIDDEN.because(
                        said.contains(" cannot ") ? said + "; ask the cluster's administrator for that right" : said,
                        cause);
            // The answer for an object names it; the one for a kind that the server does not know names nothing.
            case 404 ->
                name == null
                        ? ClientReason.NOT_INSTALLED.because(
                                "the cluster at " + server
                                        + " lacks a CRD of Sandglass; install or upgrade its Helm chart",
                                cause)
                        : ClientReason.NOT_FOUND.because(said + "; check the name and the namespace", cause);
            case 409 ->
                "AlreadyExists".equals(status.getReason())
                        ? ClientReason.ALREADY_EXISTS.because(said + "; choose another name, or delete that one", cause)
                        : ClientReason.CONFLICT.because(said, cause);
            case 400, 422 -> ClientReason.INVALID.because(said, cause);
            default ->
                ClientReason.SERVER_ERROR.because(
                        "the cluster at " + server + " answered " + code + ": " + said, cause);
        };
    }

    /** Leaves the thread's flag set, for the caller's caller. */
    public static SandglassException interrupted(Throwable cause) {
        Thread.currentThread().interrupt();
        return ClientReason.INTERRUPTED.because("the thread was interrupted", cause);
    }

    private static String rootCause(Throwable failure) {
        if (ExceptionUtils.stream(failure).anyMatch(UnresolvedAddressException.class::isInstance)) {
            return "its host name is unknown";
        }
        if (ExceptionUtils.stream(failure).anyMatch(ConnectException.class::isInstance)) {
            return "no connection";
        }
        Throwable root = ExceptionUtils.getRootCause(failure);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }
}
