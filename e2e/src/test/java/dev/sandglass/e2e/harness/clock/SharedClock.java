package dev.sandglass.e2e.harness.clock;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sharedclock.SandboxClock;
import dev.sandglass.api.sharedclock.SharedClockStatus;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A test's SandboxClock. Fields are the inside of a YAML flow mapping. */
public record SharedClock(TestNamespace namespace, String name) {
    public static String manifest(String name, String spec) {
        return "---\n{apiVersion: sandglass.dev/v1alpha1, kind: SandboxClock, metadata: {name: %s}, spec: {%s}}\n"
                .formatted(name, spec);
    }

    /** Returns once it has its date. */
    public static SharedClock create(TestNamespace namespace, String name, String spec) {
        namespace.apply(manifest(name, spec));
        SharedClock clock = new SharedClock(namespace, name);
        clock.await("Synchronized");
        return clock;
    }

    /** The field of a spec that follows it. */
    public String follow() {
        return "clock: {follow: " + name + "}";
    }

    /** Starts Sandboxes of the test programs that follow it, on those nodes in turn, and returns their names. */
    public List<String> startFollowers(String prefix, int count, List<String> nodes) {
        List<String> names = IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
        namespace.apply(IntStream.range(0, count)
                .mapToObj(i -> SandboxHandle.manifest(
                        names.get(i),
                        String.join(", ", Guests.PROGRAMS, follow(), Guests.on(nodes.get(i % nodes.size())))))
                .collect(Collectors.joining()));
        names.forEach(follower -> Guests.awaitPhase(namespace, follower, Phase.RUNNING));
        return names;
    }

    /** Patches the spec without waiting. */
    public SandboxClock ask(String fields) {
        String json = namespace
                .client()
                .getKubernetesSerialization()
                .unmarshal("---\nspec: {" + fields + "}", JsonNode.class)
                .toString();
        return resource().patch(PatchContext.of(PatchType.JSON_MERGE), json);
    }

    /** Patches the spec, and waits until all followers have the change. */
    public SharedClockStatus change(String fields) {
        ask(fields);
        return await("Synchronized");
    }

    /** Waits until the Ready condition of the latest spec has this reason. */
    public SharedClockStatus await(String reason) {
        return await(status -> ready(status).getReason().equals(reason));
    }

    public SharedClockStatus await(Predicate<SharedClockStatus> wanted) {
        return resource()
                .waitUntilCondition(
                        found -> found != null && found.statusIsCurrent() && wanted.test(found.readStatus()),
                        Eventually.PATIENCE.toSeconds(),
                        TimeUnit.SECONDS)
                .readStatus();
    }

    public SharedClockStatus awaitFollowers(int count) {
        return await(status -> status.followers() == count && status.synchronizedFollowers() == count);
    }

    public static Condition ready(SharedClockStatus status) {
        return status.condition("Ready").orElseThrow();
    }

    public static Timeline lineOf(SharedClockStatus status) {
        return new Timeline(Instant.parse(status.at()), Instant.parse(status.date()), Rate.of(status.rate()));
    }

    /** Null if there is none. */
    public SandboxClock get() {
        return resource().get();
    }

    /** Proves that these pods with the test programs are on the line of its status. */
    public void assertFollowedBy(List<String> pods) throws IOException {
        Timeline line = lineOf(get().readStatus());
        for (String pod : pods) {
            try (ClockReader guest = new ClockReader(namespace, pod)) {
                guest.assertOn(line);
            }
        }
    }

    private Resource<SandboxClock> resource() {
        return namespace.client().resources(SandboxClock.class).withName(name);
    }
}
