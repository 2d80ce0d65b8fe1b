package dev.sandglass.node.snapshot;

import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.snapshot.data.NonRetryableException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;

/** Outlasts faults that pass, such as a restart of the API server or of the bucket's. */
final class Retries {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    interface Step<T> {
        T run() throws IOException;
    }

    private Retries() {}

    /** Tries again after that kind of fault, until {@code patience} has passed since the first. */
    static <T> T within(Duration patience, Class<? extends IOException> passing, Step<T> step) throws IOException {
        Deadline deadline = null;
        while (true) {
            try {
                return step.run();
            } catch (NonRetryableException permanent) {
                throw permanent;
            } catch (IOException | KubernetesClientException e) {
                IOException fault = e instanceof IOException known ? known : new IOException(e.getMessage(), e);
                deadline = deadline == null ? Deadline.after(patience) : deadline;
                if (!passing.isInstance(fault) || !deadline.sleepBeforeRetry(INTERVAL)) {
                    throw fault;
                }
            }
        }
    }
}
