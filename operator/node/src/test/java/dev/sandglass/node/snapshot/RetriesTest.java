package dev.sandglass.node.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.sandbox.Suspension;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetriesTest {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static int triesUntilGivingUp(Class<? extends IOException> passing, IOException fault) {
        AtomicInteger tries = new AtomicInteger();
        assertThatThrownBy(() -> Retries.within(PATIENCE, passing, () -> {
                    tries.incrementAndGet();
                    throw fault;
                }))
                .isSameAs(fault);
        return tries.get();
    }

    @Test
    void nonRetryableFailureGetsOneTry() {
        assertThat(triesUntilGivingUp(IOException.class, new RestoreFailedException("Reason", "gone")))
                .isOne();
    }

    @Test
    void faultOfAnotherKindGetsOneTry() {
        assertThat(triesUntilGivingUp(Suspension.HeldException.class, new IOException("other")))
                .isOne();
    }

    @Test
    void faultOfTheApiServerEndsAsAnIoException() {
        assertThatThrownBy(() -> Retries.within(Duration.ZERO, IOException.class, () -> {
                    throw new KubernetesClientException("away");
                }))
                .isInstanceOf(IOException.class)
                .hasMessage("away");
    }
}
