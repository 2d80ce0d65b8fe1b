package dev.sandglass.e2e.harness.clock;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.Dialogue;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A run of {@code witness} in a guest, from the moment that it is watching. */
public final class Witness implements AutoCloseable {
    private final TestNamespace namespace;
    private final String pod;
    private final Dialogue program;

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

    public Witness(TestNamespace namespace, String pod, String... arguments) {
        this.namespace = namespace;
        this.pod = pod;
        this.program =
                new Dialogue(namespace.kubectl("exec", pod, "--", "witness").withAll(List.of(arguments)));
        assertThat(next().asText()).isEqualTo("started");
    }

    /** Waits for the program's next line. */
    public JsonNode next() {
        return Guests.json(program.next());
    }

    /** Waits until the sleep, the timerfd and the poll of {@code waits} have ended. */
    public List<JsonNode> endedWaits() {
        List<JsonNode> ended = List.of(next(), next(), next());
        assertThat(ended)
                .extracting(wait -> wait.get("timer").asText())
                .containsExactlyInAnyOrder("sleep", "timerfd", "poll");
        return ended;
    }

    /** Waits until a {@code spin} has come out of its next freeze. */
    public Freeze nextFreeze() {
        return Freeze.in(next());
    }

    /** Freezes the Sandbox of a {@code spin} at random, for a moment or for long. */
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

    /** Some runs outlast the second after which gVisor updates its clocks by itself. */
    private static int millisBeforeFreeze(int round, Random random) {
        return random.nextInt(round % 5 == 0 ? 1500 : 30);
    }

    /** Every other one is a mere moment, and one in ten may outlast a second. */
    private static int millisOfFreeze(int round, Random random) {
        if (round % 2 == 0) {
            return random.nextInt(10);
        }
        return random.nextInt(round % 10 == 1 ? 1300 : 200);
    }

    /** Ends a {@code spin} or an {@code order}, and checks that it saw no further freeze, and no clock step back. */
    public void stop() {
        namespace.exec(pod, "touch", "/stop");
        assertThat(next()).isEqualTo(Guests.json("{\"stepsBack\": 0}"));
    }

    @Override
    public void close() throws IOException {
        program.close();
    }
}
