package dev.sandglass.e2e.harness.clock;

import static dev.sandglass.e2e.harness.Guests.TOLERANCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** The clock of a Sandbox, steered by patches of its spec. Fields are the inside of a YAML flow mapping. */
public record SteeredClock(TestNamespace namespace, String sandbox) {
    /** Patches the spec without waiting. */
    public void patchSpec(String fields) {
        String json = namespace
                .client()
                .getKubernetesSerialization()
                .unmarshal("---\nspec: {" + fields + "}", JsonNode.class)
                .toString();
        resource().patch(PatchContext.of(PatchType.JSON_MERGE), json);
    }

    /** Patches {@code spec.clock} without waiting. */
    public void ask(String fields) {
        patchSpec("clock: {" + fields + "}");
    }

    /** Patches {@code spec.clock}, and waits until the guest has the change. */
    public SandboxStatus change(String fields) {
        ask(fields);
        return awaitReady();
    }

    /** Waits for the latest spec to be Ready, for as long as steps make progress. A stall fails at once. */
    public SandboxStatus awaitReady() {
        SandboxStatus status = await(found -> true);
        while (!is(status, "Ready")) {
            assertThat(is(status, "Stalled"))
                    .as("whether it is stalled, with %s", status.conditions())
                    .isFalse();
            AppliedClock seen = status.clock();
            status = await(next -> is(next, "Ready") || is(next, "Stalled") || !Objects.equals(next.clock(), seen));
        }
        return status;
    }

    /** Waits until the status shows that more than this has been skipped. */
    public SandboxStatus awaitAdvanceBeyond(Duration done) {
        return await(status -> advanced(status).compareTo(done) > 0);
    }

    public SandboxStatus status() {
        return resource().require().readStatus();
    }

    /** The line that the status shows, which is the node's for a Sandbox without a clock. */
    public Timeline line() {
        AppliedClock clock = status().clock();
        return clock == null
                ? new Timeline(Instant.EPOCH, Instant.EPOCH, Rate.REAL_TIME)
                : clock.timeline().orElseThrow();
    }

    /** What the status shows as skipped. */
    public Duration advanced() {
        return advanced(status());
    }

    public static Duration advanced(SandboxStatus status) {
        AppliedClock clock = status.clock();
        return clock == null || clock.advancedSeconds() == null
                ? Duration.ZERO
                : Durations.ofSeconds(clock.advancedSeconds());
    }

    /** Proves that a guest with the test programs is on the line of its status. */
    public void assertRunsAsReported() throws IOException {
        assertRunsOn(line());
    }

    public void assertRunsOn(Timeline line) throws IOException {
        try (ClockReader guest = new ClockReader(namespace, status().podName())) {
            guest.assertOn(line);
        }
    }

    /** Proves that such a guest, at the rate 1, was given this date no earlier than at {@code asked}. */
    public void assertWasSetTo(Instant date, Instant asked) throws IOException {
        Timeline line = line();
        Instant now = Instant.now();
        assertThat(line.dateAt(now))
                .isBetween(date, date.plus(Duration.between(asked, now)).plus(TOLERANCE));
        assertRunsOn(line);
    }

    private SandboxStatus await(Predicate<SandboxStatus> wanted) {
        return resource()
                .waitUntilCondition(
                        found -> found != null
                                && found.readStatus().observedGeneration()
                                        == found.getMetadata().getGeneration()
                                && wanted.test(found.readStatus()),
                        Eventually.PATIENCE.toSeconds(),
                        TimeUnit.SECONDS)
                .readStatus();
    }

    private static boolean is(SandboxStatus status, String type) {
        return status.condition(type)
                .filter(found -> found.getStatus().equals("True"))
                .isPresent();
    }

    private Resource<Sandbox> resource() {
        return namespace.client().resources(Sandbox.class).withName(sandbox);
    }
}
