package dev.sandglass.e2e.snapshot;

import dev.sandglass.e2e.harness.TestNamespace;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Variables of 100 KB each. No program can start another with one of over 128 KiB, in gVisor as in Linux. */
public record LargeEnv(int count) {
    private static final String VALUE = "x".repeat(100_000);

    /** The value of a container's {@code env}. */
    public String json() {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"name\": \"LARGE" + i + "\", \"value\": \"" + VALUE + "\"}")
                .collect(Collectors.joining(", ", "[", "]"));
    }

    public boolean isWholeIn(TestNamespace namespace, String pod) {
        return namespace
                        .exec(pod, "env")
                        .lines()
                        .filter(line -> line.endsWith("=" + VALUE))
                        .count()
                == count;
    }
}
