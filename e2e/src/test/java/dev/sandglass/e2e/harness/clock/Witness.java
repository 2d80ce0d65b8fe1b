package dev.sandglass.e2e.harness.clock;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A run of {@code witness} in a guest, from the moment that it is watching. */
public final class Witness implements AutoCloseable {
    private final TestNamespace namespace;
    private final String pod;
    private final Process process;
    private final BufferedReader output;

    /** The gap between two readings that a freeze lay in: its real length, by the TSC, and that on each clock. */
    public record Freeze(Duration real, Duration wall, Duration monotonic) {
        public static Freeze in(JsonNode gap) {
            return new Freeze(
                    Guests.length(gap.get("real")),
                    Guests.length(gap.get("wall")),
                    Guests.length(gap.get("monotonic")));
        }

        public Duration seen() {
            return wall.compareTo(monotonic) > 0 ? wall : monotonic;
        }

        /** Holds at any speed: a slow machine lengthens the gap, but cannot shorten what the clocks leave out. */
        public boolean hides(Duration paused) {
            Duration errorOfTheRate = real.dividedBy(100).plusMillis(2);
            return real.minus(seen()).compareTo(paused.minus(errorOfTheRate)) > 0;
        }

        public void assertHides(Duration paused) {
            assertThat(hides(paused)).as("%s hides %s", this, paused).isTrue();
        }
    }

    public Witness(TestNamespace namespace, String pod, String verb) {
        this.namespace = namespace;
        this.pod = pod;
        this.process = namespace.kubectl("exec", pod, "--", "witness", verb).start();
        this.output = process.inputReader(US_ASCII);
        assertThat(next().asText()).isEqualTo("started");
    }

    /** Waits for the program's next line. */
    public JsonNode next() {
        String line = assertTimeoutPreemptively(Eventually.PATIENCE, output::readLine, "the witness saw nothing");
        assertThat(line).as("the witness's next line").isNotNull();
        return Guests.json(line);
    }

    /** Waits until a {@code spin} has come out of its next freeze. */
    public Freeze nextFreeze() {
        return Freeze.in(next());
    }

    /** Freezes the Sandbox of a {@code spin} at random, for a moment or for long, with its vDSO's fast path on or off. */
    public List<Freeze> freezeOften(int times) throws InterruptedException {
        Random random = new Random(3);
        List<Freeze> freezes = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            Thread.sleep(millisBeforeFreeze(i, random));
            Duration held = Duration.ofMillis(millisOfFreeze(i, random));
            Guests.pause(namespace, pod);
            Thread.sleep(held.toMillis());
            Guests.resume(namespace, pod);
            Freeze freeze = nextFreeze();
            freeze.assertHides(held);
            freezes.add(freeze);
        }
        return freezes;
    }

    /** Mostly too short for the fast path, which takes up to two seconds to come back. */
    private static int millisBeforeFreeze(int round, Random random) {
        return switch (round % 11) {
            case 0 -> 2100;
            case 5 -> random.nextInt(1500);
            default -> random.nextInt(30);
        };
    }

    /** Every other one is a mere moment, and one in ten may outlast a second. */
    private static int millisOfFreeze(int round, Random random) {
        if (round % 2 == 0) {
            return random.nextInt(10);
        }
        return random.nextInt(round % 10 == 1 ? 1300 : 200);
    }

    /** Ends a {@code spin}, and checks that it saw no further freeze, and no clock step back. */
    public void stop() {
        namespace.exec(pod, "touch", "/stop");
        assertThat(next()).isEqualTo(Guests.json("{\"stepsBack\": 0}"));
    }

    @Override
    public void close() throws IOException {
        process.destroy();
        output.close();
    }
}
