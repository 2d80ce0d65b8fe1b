package dev.sandglass.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.clock.ClockReader;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Sandboxes that hold the test programs, and what those programs and the status say. */
public final class Guests {
    /** The field of a spec or a container that names the test programs' image. */
    public static final String PROGRAMS = "image: '" + Images.PROGRAMS + "'";

    /** How close to the wanted time a guest's clock must be. */
    public static final Duration TOLERANCE = Duration.ofMillis(50);

    private static final ObjectMapper JSON = new ObjectMapper();

    private Guests() {}

    /** Applies a Sandbox of the test programs' image with these further fields, such as {@code clock: {offset: 1h}}. */
    public static void apply(TestNamespace namespace, String name, String fields) {
        applySpec(namespace, name, PROGRAMS + ", " + fields);
    }

    public static void applySpec(TestNamespace namespace, String name, String spec) {
        namespace.apply("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: %s}
                spec: {%s}
                """.formatted(name, spec.replace('\n', ' ')));
    }

    /** Applies such a Sandbox and waits until it is ready. */
    public static void start(TestNamespace namespace, String name, String fields) {
        apply(namespace, name, fields);
        namespace.awaitCondition("sbx/" + name, "Ready");
    }

    /** The field of a spec that keeps its pod on one node. */
    public static String on(String node) {
        return "nodeSelector: {kubernetes.io/hostname: " + node + "}";
    }

    /** Asks for a {@code spec.state} without waiting. */
    public static void ask(TestNamespace namespace, String sandbox, String state) {
        namespace
                .client()
                .resources(Sandbox.class)
                .withName(sandbox)
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"state\": \"%s\"}}".formatted(state));
    }

    /** Waits until a Sandbox is ready, in this phase, for its latest spec. */
    public static void awaitPhase(TestNamespace namespace, String sandbox, Phase phase) {
        namespace
                .client()
                .resources(Sandbox.class)
                .withName(sandbox)
                .waitUntilCondition(
                        found -> found != null
                                && found.readStatus().phase() == phase
                                && found.readStatus()
                                        .condition("Ready")
                                        .filter(ready -> ready.getStatus().equals("True")
                                                && found.getMetadata()
                                                        .getGeneration()
                                                        .equals(ready.getObservedGeneration()))
                                        .isPresent(),
                        Eventually.PATIENCE.toSeconds(),
                        TimeUnit.SECONDS);
    }

    public static void pause(TestNamespace namespace, String sandbox) {
        ask(namespace, sandbox, "Paused");
        awaitPhase(namespace, sandbox, Phase.PAUSED);
    }

    public static void resume(TestNamespace namespace, String sandbox) {
        ask(namespace, sandbox, "Running");
        awaitPhase(namespace, sandbox, Phase.RUNNING);
    }

    /** Proves that a running guest's time is the node's plus its {@code effectiveOffsetSeconds}. */
    public static void assertRunsAsReported(TestNamespace namespace, String sandbox) throws IOException {
        assertOffset(namespace, sandbox, statusSeconds(namespace, sandbox, "effectiveOffsetSeconds"));
    }

    /** Proves that the time in a pod is the node's plus this offset. */
    public static void assertOffset(TestNamespace namespace, String pod, Duration offset) throws IOException {
        try (ClockReader guest = new ClockReader(namespace, pod)) {
            guest.assertOffset(offset, TOLERANCE);
        }
    }

    /** Runs {@code probe} in a pod's default container. */
    public static JsonNode probe(TestNamespace namespace, String pod, String... arguments) {
        return json(namespace
                .kubectl("exec", pod, "--", "probe")
                .withAll(List.of(arguments))
                .output());
    }

    public static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + text, e);
        }
    }

    /** A date that {@code probe} printed. */
    public static Instant date(JsonNode nanos) {
        return Instant.EPOCH.plus(length(nanos));
    }

    /** A date that {@code date +%s} printed. */
    public static Instant date(String seconds) {
        return Instant.ofEpochSecond(Long.parseLong(seconds.strip()));
    }

    /** A length of time that {@code probe} printed. */
    public static Duration length(JsonNode nanos) {
        assertThat(nanos.isIntegralNumber()).as("%s is a number", nanos).isTrue();
        return Duration.ofNanos(nanos.asLong());
    }

    /** A field of {@code .status.clock} that holds seconds. */
    public static Duration statusSeconds(TestNamespace namespace, String sandbox, String field) {
        JsonNode seconds = namespace.get("sbx/" + sandbox).at("/status/clock/" + field);
        assertThat(seconds.isNumber()).as("status.clock.%s is a number", field).isTrue();
        return Duration.ofNanos(seconds.decimalValue().movePointRight(9).longValue());
    }
}
