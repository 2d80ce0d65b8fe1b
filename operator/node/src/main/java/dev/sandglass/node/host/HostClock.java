package dev.sandglass.node.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;

/** The node's clocks, which are the agent's too. */
public interface HostClock {
    /** Both clocks, in nanoseconds. */
    record Reading(long realtime, long monotonic) {}

    /** Both clocks and the processor's time stamp counter, at one moment. */
    record Moment(Reading clocks, long tsc) {}

    Reading read();

    /** Slower than {@link #read}: Java cannot read the TSC itself. */
    Moment moment() throws IOException;

    static HostClock system(NativePrograms programs) {
        return new HostClock() {
            @Override
            public Reading read() {
                // On Linux, nanoTime is CLOCK_MONOTONIC itself, origin included.
                return new Reading(
                        Duration.between(Instant.EPOCH, Instant.now()).toNanos(), System.nanoTime());
            }

            @Override
            public Moment moment() throws IOException {
                Process process = new ProcessBuilder(programs.host().toString(), "now").start();
                try (InputStream in = process.getInputStream()) {
                    String line = new String(in.readAllBytes(), US_ASCII).strip();
                    String[] numbers = line.split(" ", -1);
                    if (numbers.length != 3) {
                        throw new IOException("cannot read the TSC: the helper printed \"" + line + "\"");
                    }
                    return new Moment(
                            new Reading(Long.parseLong(numbers[0]), Long.parseLong(numbers[1])),
                            Long.parseUnsignedLong(numbers[2]));
                }
            }
        };
    }
}
