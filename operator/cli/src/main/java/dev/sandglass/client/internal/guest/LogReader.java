package dev.sandglass.client.internal.guest;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Failures;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.Waiter;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.dsl.internal.OperationSupport;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One reading of what a container's main command has printed. */
public final class LogReader implements OpenCommands.Command {
    /**
     * What to read.
     *
     * @param container null for the pod's default one
     * @param follow whether to go on until the container ends
     * @param tail how many of the earlier lines; null for all
     */
    public record Query(
            @Nullable String container,
            boolean follow,
            @Nullable Integer tail) {}

    private final Waiter waiter;
    private final Cluster cluster;
    private final Query query;
    private volatile @Nullable InputStream source;
    private volatile boolean abandoned;

    public LogReader(Waiter waiter, Query query) {
        this.waiter = waiter;
        this.cluster = waiter.cluster();
        this.query = query;
    }

    /** Throws {@link UncheckedIOException} if the target fails. */
    public void copy(Resource sandbox, OutputStream target) {
        InputStream log = open(onceStarted(sandbox));
        source = log;
        try (log) {
            cluster.commands().add(this);
            byte[] buffer = IOUtils.byteArray();
            for (int length; (length = read(log, buffer, sandbox)) >= 0; ) {
                target.write(buffer, 0, length);
                target.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            cluster.commands().remove(this);
        }
        if (abandoned) {
            throw closed();
        }
    }

    @Override
    public void abandon() {
        abandoned = true;
        IOUtils.closeQuietly(source);
    }

    /** It does not wait for readiness, because a container that never becomes ready has the logs that say why. */
    private Resource onceStarted(Resource sandbox) {
        Predicate<Resource> isSettled = latest -> (latest.phase() != Phase.PENDING && latest.phase() != Phase.RUNNING)
                || new GuestPod(cluster, latest).hasStarted(query.container());
        return isSettled.test(sandbox) ? sandbox : waiter.untilReadyOr(sandbox, isSettled);
    }

    private InputStream open(Resource sandbox) {
        GuestPod pod = new GuestPod(cluster, sandbox);
        if (pod.name().isEmpty()) {
            throw SandboxOperations.wrongPhase(sandbox, "find a pod with logs for");
        }
        String url = pod.url("log", query.container()) + "&follow=" + query.follow()
                + (query.tail() == null ? "" : "&tailLines=" + query.tail());
        HttpClient http = cluster.client().getHttpClient();
        try {
            HttpResponse<InputStream> response = http.sendAsync(
                            http.newHttpRequestBuilder().uri(url).forStreaming().build(), InputStream.class)
                    .get();
            if (response.isSuccessful()) {
                return response.body();
            }
            Status refusal = OperationSupport.createStatus(response, cluster.serialization());
            response.body().close();
            throw Failures.ofStatus(refusal, cluster.server(), null);
        } catch (InterruptedException | ExecutionException | IOException e) {
            throw Failures.of(e, cluster.server());
        }
    }

    private int read(InputStream log, byte[] buffer, Resource sandbox) {
        try {
            return log.read(buffer);
        } catch (IOException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw Failures.interrupted(e);
            }
            throw abandoned
                    ? closed()
                    : ClientReason.UNREACHABLE.because(
                            "the connection ended before the logs of " + sandbox + " did; read them again", e);
        }
    }

    private static SandglassException closed() {
        return ClientReason.CLOSED.because("the client has been closed");
    }
}
