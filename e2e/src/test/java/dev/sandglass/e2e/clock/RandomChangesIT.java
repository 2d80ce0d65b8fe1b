package dev.sandglass.e2e.clock;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.node.RunState;
import dev.sandglass.api.node.StateRequest;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.Witness;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A guest reads both clocks in a tight loop while the annotations of its plain pod steer them at random. */
@EndToEnd
@AlsoOnOldStack
class RandomChangesIT {
    private static final String POD = "reader";
    private static final List<String> RATES =
            List.of("0", "0.000001", "0.5", "1", "1.000001", "2", "60", "3600", "86400");

    private final Random random = new Random(Long.getLong("sandglass.seed", 1));
    private Duration advanced = Duration.ZERO;

    @Test
    void aFewDozenChangesNeverStepAClockBack(TestNamespace namespace) throws Exception {
        changeUnderAReader(namespace, 36);
    }

    @Test
    @Slow
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void aThousandChangesNeverStepAClockBack(TestNamespace namespace) throws Exception {
        changeUnderAReader(namespace, 1000);
    }

    private void changeUnderAReader(TestNamespace namespace, int changes) throws Exception {
        namespace.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: %s, annotations: {sandglass.dev/clock-offset: -400d, sandglass.dev/clock-rate: "1"}}
                spec: {runtimeClassName: gvisor-sandglass, containers: [{name: main, %s, stdin: true}]}
                """.formatted(POD, Guests.PROGRAMS));
        Resource<Pod> pod = namespace.client().resource(namespace.awaitPod(POD));

        try (Witness reader = new Witness(namespace, POD, "order")) {
            for (int i = 0; i < changes; i++) {
                switch (random.nextInt(3)) {
                    case 0 -> changeRate(pod);
                    case 1 -> advance(pod);
                    default -> freeze(pod);
                }
                Thread.sleep(random.nextInt(20));
            }
            reader.stop();

            JsonNode passed = reader.next();
            assertThat(List.of(passed.get("wall"), passed.get("monotonic")))
                    .as("what the reader saw pass")
                    .allSatisfy(time -> assertThat(Guests.length(time)).isGreaterThan(advanced));
        }
    }

    private void changeRate(Resource<Pod> pod) {
        String rate = RATES.get(random.nextInt(RATES.size()));
        assertThat(annotate(pod, Map.of(Names.CLOCK_RATE_ANNOTATION, rate))
                        .clock()
                        .rate())
                .isEqualByComparingTo(rate);
    }

    /** From a millisecond to twelve days. */
    private void advance(Resource<Pod> pod) {
        advanced = advanced.plusMillis(1L << random.nextInt(31));
        NodeReport report = annotate(pod, Map.of(Names.CLOCK_ADVANCE_ANNOTATION, advanced.toMillis() + "ms"));
        assertThat(report.clock().hasAdvanced(advanced))
                .as("whether %s has skipped %s", report, advanced)
                .isTrue();
    }

    /** One in three ends at another rate than it began with. */
    private void freeze(Resource<Pod> pod) {
        assertThat(ask(pod, RunState.FROZEN).clock().frozenAt()).isNotNull();
        if (random.nextInt(3) == 0) {
            changeRate(pod);
        }
        assertThat(ask(pod, RunState.RUNNING).clock().frozenAt()).isNull();
    }

    private static NodeReport ask(Resource<Pod> pod, RunState state) {
        return annotate(pod, new StateRequest(state, UUID.randomUUID().toString()).toAnnotations());
    }

    /** Returns once the node has acted. */
    private static NodeReport annotate(Resource<Pod> pod, Map<String, String> annotations) {
        String patch = new KubernetesSerialization().asJson(Map.of("metadata", Map.of("annotations", annotations)));
        Map<String, String> asked = pod.patch(PatchContext.of(PatchType.JSON_MERGE), patch)
                .getMetadata()
                .getAnnotations();
        Pod answered = pod.waitUntilCondition(
                found ->
                        reportOn(found).filter(report -> answers(report, asked)).isPresent(),
                Eventually.PATIENCE.toSeconds(),
                TimeUnit.SECONDS);
        return reportOn(answered).orElseThrow();
    }

    private static boolean answers(NodeReport report, Map<String, String> asked) {
        return report.problem() == null
                && Objects.equals(report.stateId(), asked.get(Names.STATE_ID_ANNOTATION))
                && report.clockAnswer() != null
                && report.clockAnswer().id().equals(ClockAnnotations.idOf(asked));
    }

    private static Optional<NodeReport> reportOn(Pod pod) {
        return NodeReport.fromAnnotations(pod.getMetadata().getAnnotations());
    }
}
