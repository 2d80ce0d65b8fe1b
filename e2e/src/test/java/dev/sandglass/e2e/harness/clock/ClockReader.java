package dev.sandglass.e2e.harness.clock;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.clock.Timeline;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A static program in a guest that tells its time, by vDSO, whenever it is asked.
 *
 * <p>An answer was read between the question and its arrival, which bounds the guest's offset from both sides. A slow
 * machine only widens the bounds, and more questions narrow them. The nodes must keep this machine's time.
 */
public final class ClockReader implements AutoCloseable {
    private static final int QUESTIONS_PER_ROUND = 20;
    private static final long LIFETIME_MINUTES = 10;

    private final Process process;
    private final Writer questions;
    private final BufferedReader answers;

    /** The least and the greatest that the guest's time minus the node's can be. */
    public record Bounds(Duration least, Duration greatest) {
        public Duration middle() {
            return least.plus(greatest).dividedBy(2);
        }
    }

    /** Starts it in a pod of the image with the test programs. */
    public ClockReader(TestNamespace namespace, String pod) {
        process = namespace
                .kubectl("exec", "--stdin", pod, "--", "probe", "serve")
                .start();
        questions = process.outputWriter(US_ASCII);
        answers = process.inputReader(US_ASCII);
        // JUnit's timeout cannot interrupt a read from a pipe, so a guest that never answers would hang the run.
        CompletableFuture.delayedExecutor(LIFETIME_MINUTES, TimeUnit.MINUTES).execute(process::destroy);
    }

    public Instant now() throws IOException {
        questions.write("\n");
        questions.flush();
        String answer = answers.readLine();
        assertThat(answer).as("the guest's answer").isNotNull();
        return Instant.EPOCH.plusNanos(Long.parseLong(answer));
    }

    /** Asks until the bounds are no further apart than {@code precision}. */
    public Bounds offset(Duration precision) {
        return eventually("the guest to answer within " + precision)
                .until(
                        this::round,
                        bounds -> bounds.greatest().minus(bounds.least()).compareTo(precision) <= 0);
    }

    /** Proves that the guest's time is the node's plus {@code expected}. */
    public void assertOffset(Duration expected, Duration tolerance) {
        Bounds bounds = offset(tolerance.dividedBy(2));
        assertThat(List.of(bounds.least(), bounds.greatest()))
                .as("bounds of the guest's offset")
                .allSatisfy(bound -> assertThat(bound).isCloseTo(expected, tolerance));
    }

    /** Proves that the guest is on this line, to within {@link Guests#TOLERANCE} of real time. One that stands is exact. */
    public void assertOn(Timeline line) {
        eventually("the guest to answer within " + TOLERANCE).until(() -> {
            boolean wasPrompt = false;
            for (int i = 0; i < QUESTIONS_PER_ROUND; i++) {
                Instant asked = Instant.now();
                Instant guest = now();
                Instant answered = Instant.now();
                assertThat(guest)
                        .as("the date on %s", line)
                        .isBetween(line.dateAt(asked.minus(TOLERANCE)), line.dateAt(answered.plus(TOLERANCE)));
                wasPrompt |= answered.isBefore(asked.plus(TOLERANCE));
            }
            return wasPrompt;
        });
    }

    private Bounds round() throws IOException {
        List<Duration> lower = new ArrayList<>();
        List<Duration> upper = new ArrayList<>();
        for (int i = 0; i < QUESTIONS_PER_ROUND; i++) {
            Instant asked = Instant.now();
            Instant guest = now();
            lower.add(Duration.between(Instant.now(), guest));
            upper.add(Duration.between(asked, guest));
        }
        return new Bounds(Collections.max(lower), Collections.min(upper));
    }

    @Override
    public void close() throws IOException {
        try (questions;
                answers) {
            process.destroy();
        }
    }
}
