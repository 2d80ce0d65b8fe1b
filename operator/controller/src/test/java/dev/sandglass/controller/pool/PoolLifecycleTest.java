package dev.sandglass.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.ClockAnnotations;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.controller.SimulatedController;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.node.TestNodes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.simulation.SimulatedApi;
import dev.sandglass.controller.simulation.SimulatedCluster;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each row is a history and its outcome. The pool begins with size 3 and warm 2. The controller comes to rest after
 * each happening, and the node works only at "run". The counts are warm, starting, leased and waiting.
 */
class PoolLifecycleTest {
    private final SimulatedCluster cluster = new SimulatedCluster();
    private final SimulatedApi api = new SimulatedApi(cluster, () -> {});
    private final Random random = new Random(0);
    private SimulatedController controller = new SimulatedController(cluster, api, random, 0);

    @AfterEach
    void stop() {
        controller.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply                                    | 0 2 0 0 | FILLING | 2
            apply run                                | 2 0 0 0 | FILLED  | 2
            apply restart restart                    | 0 2 0 0 | FILLING | 2
            warm=0                                   | 0 0 0 0 | FILLED  | 0
            size=50&warm=40 run                      | 40 0 0 0 | FILLED | 40
            apply run lease                          | 1 1 1 0 | FILLED  | 3
            apply run lease lease lease              | 0 1 2 1 | FILLED  | 3
            apply run lease lease lease lease run    | 0 0 3 1 | FILLED  | 3
            apply run lease run release              | 2 0 0 0 | FILLED  | 3
            apply run lease lease run release        | 1 0 1 0 | FILLED  | 3
            apply run lease lease run release run    | 2 0 1 0 | FILLED  | 4
            apply run lease lease run finish         | 1 1 1 0 | FILLED  | 4
            warm=0 lease                             | 0 1 0 1 | FILLED  | 1
            warm=0 lease release run                 | 0 0 0 0 | FILLED  | 1
            lease lease lease lease apply run        | 0 0 3 1 | FILLED  | 3
            apply run warm=3                         | 2 1 0 0 | FILLING | 3
            apply run warm=3 warm=2 run              | 2 0 0 0 | FILLED  | 3
            apply run warm=1                         | 1 0 0 0 | FILLED  | 2
            apply run lease lease size=1&warm=1 run  | 0 0 2 0 | FILLED  | 3
            apply run image=alpine                   | 0 1 0 0 | FILLING | 3
            apply run image=alpine run               | 2 0 0 0 | FILLED  | 4
            apply run lease run offset run           | 2 0 1 0 | FILLED  | 5
            offset run respell                       | 2 0 0 0 | FILLED  | 2
            apply run idle=Frozen run                | 2 0 0 0 | FILLED  | 4
            offset run fast run                      | 2 0 0 0 | FILLED  | 4
            start&idle=Frozen run wait=3600          | 2 0 0 0 | FILLED  | 2
            apply run deletePod run                  | 2 0 0 0 | FILLED  | 3
            apply run clok=1                         | 0 0 0 0 | INVALID_SPEC | 2
            apply run clok=1 clok=null               | 2 0 0 0 | FILLED  | 2
            apply run lease run deletePool apply run | 2 0 1 0 | FILLED  | 5
            """)
    void keepsTheReserveWithinTheSize(String history, String counts, Reason ready, int podsMade) {
        check(history, counts, ready, podsMade);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply noImage wait=3600                       | 0 2 0 0 | IMAGE_PULL_FAILED | IMAGE_PULL_FAILED | 2
            apply noImage lease lease noImage wait=3600   | 0 3 0 2 | IMAGE_PULL_FAILED | IMAGE_PULL_FAILED | 3
            apply noNode wait=3600                        | 0 2 0 0 | NO_READY_NODE     | NO_READY_NODE     | 2
            apply noNode run                              | 2 0 0 0 | FILLED            |                   | 2
            apply run lease noImage                       | 1 1 1 0 | FILLED            | IMAGE_PULL_FAILED | 3
            apply exit wait=1                             | 0 0 0 0 | MEMBER_FAILED     | MEMBER_FAILED     | 2
            apply exit wait=2 sweep                       | 0 2 0 0 | MEMBER_FAILED     | MEMBER_FAILED     | 4
            apply exit wait=2 run                         | 2 0 0 0 | FILLED            |                   | 4
            apply exit wait=2 sweep exit wait=3 sweep     | 0 0 0 0 | MEMBER_FAILED     | MEMBER_FAILED     | 4
            apply exit wait=2 sweep exit restart wait=3 sweep | 0 0 0 0 | MEMBER_FAILED | MEMBER_FAILED     | 4
            apply exit wait=2 sweep exit wait=4 sweep     | 0 2 0 0 | MEMBER_FAILED     | MEMBER_FAILED     | 6
            apply exit image=alpine sweep                 | 0 2 0 0 | FILLING           |                   | 4
            apply run evict                               | 1 0 0 0 | FILLED            | MEMBER_FAILED     | 2
            apply run evict wait=2 run                    | 2 0 0 0 | FILLED            |                   | 3
            offset run misreport                          | 1 0 0 0 | CLOCK_MISMATCH    | CLOCK_MISMATCH    | 2
            apply run restarted                           | 1 0 0 0 | FILLED            | MEMBER_FAILED     | 2
            apply wait=299                                | 0 2 0 0 | FILLING           |                   | 2
            apply wait=300                                | 0 2 0 0 | MEMBER_STUCK      | MEMBER_STUCK      | 2
            size=1&warm=1 run deletePod wait=59           | 0 0 0 0 | FILLED            |                   | 1
            size=1&warm=1 run deletePod wait=61           | 0 0 0 0 | FILLED            | MEMBER_STUCK      | 1
            size=1&warm=1 run deletePod wait=61 wait=31   | 0 0 0 0 | MEMBER_STUCK      | MEMBER_STUCK      | 1
            size=1&warm=1 run deletePod wait=61 wait=31 run | 1 0 0 0 | FILLED          |                   | 2
            idle=Frozen run newSandbox                    | 1 0 0 0 | FILLED            | MEMBER_FAILED     | 2
            start&idle=Frozen&warm=1 tend tend wait=9 tend  | 1 0 0 0 | FILLED          |                   | 1
            start&idle=Frozen&warm=1 tend tend wait=11 tend | 0 0 0 0 | MEMBER_FAILED   | MEMBER_FAILED     | 1
            idle=Frozen&httpProbe run                     | 0 2 0 0 | PAUSE_REFUSED     | PAUSE_REFUSED     | 2
            quota apply wait=60                           | 0 0 0 0 | QUOTA_EXCEEDED    | QUOTA_EXCEEDED    | 0
            quota apply room                              | 0 0 0 0 | QUOTA_EXCEEDED    | QUOTA_EXCEEDED    | 0
            quota apply room wait=1 run                   | 2 0 0 0 | FILLED            |                   | 2
            fromBase                                      | 0 0 0 0 | WAITING_FOR_SNAPSHOT | WAITING_FOR_SNAPSHOT | 0
            fromBase base run                           | 2 0 0 0 | FILLED            |                   | 2
            fromBase base run base run                | 2 0 0 0 | FILLED            |                   | 4
            fromBase base restoreFails                  | 0 1 0 0 | ENGINE_UNAVAILABLE | ENGINE_UNAVAILABLE | 2
            """)
    void troubleIsToldAndMakesNoMoreMembers(
            String history, String counts, Reason ready, Reason degraded, int podsMade) {
        check(history, counts, ready, podsMade);
        assertThat(Verdict.in(status().conditions(), Conditions.DEGRADED).map(Verdict::reason))
                .isEqualTo(Optional.ofNullable(degraded));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            lease                                               | WaitingForPool
            apply lease                                         | Starting
            apply run lease                                     | Running
            size=1&warm=1 run lease lease lease                 | Running PoolExhausted PoolExhausted
            size=1&warm=1 run lease lease lease release         | Starting PoolExhausted
            size=1&warm=1 run lease lease lease restart release run | Running PoolExhausted
            size=1&warm=1 run lease lease finish run            | Completed Running
            size=1&warm=1 run lease lease size=2 run            | Running Running
            size=1&warm=1 run lease:ttl=1m lease wait=61 run    | Expired Running
            size=0&warm=0 lease:startTimeout=1m wait=61         | StartTimeout
            size=1&warm=1 run lease:state=Stopped lease         | InvalidSpec Running
            apply run lease:image=alpine lease:network=None     | InvalidSpec InvalidSpec
            apply run lease:state=Paused run                    | Paused
            apply run image=alpine&lease                        | Starting
            apply run lease image=alpine run                    | Running
            apply run lease deletePool run lease                | Running WaitingForPool
            apply run lease:onPodLost=Replace deletePod run     | PodLost
            apply run clok=1 lease                              | PoolStalled
            apply noImage lease                                 | ImagePullFailed
            idle=Frozen run lease                               | Resuming
            idle=Frozen run lease run                           | Running
            warm=0 lease exit                                   | PodFailed
            apply exit wait=1 lease                             | MemberFailed
            """)
    void leasesAreServedInOrderOrToldWhyNot(String history, String reasons) {
        play(history);
        assertThat(cluster.leases.all())
                .map(lease -> lease.readStatus()
                        .condition(Conditions.READY)
                        .orElseThrow()
                        .getReason())
                .containsExactly(reasons.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            offset                     |
            offset run                 | -30d
            offset run warm=0 run      | -30d
            offset run lease start     |
            offset run lease start run | 2001-01-01T00:00:00Z
            apply run                  | node
            """)
    void clockIsWhatAMemberOfTheCurrentTemplateReported(String history, String summary) {
        play(history);
        assertThat(status().clockSummary()).isEqualTo(summary);
        assertThat(status().clock() == null).isEqualTo(summary == null || summary.equals("node"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size=null          | spec.size is missing
            size=10001         | spec.size 10001 must be from 0 to 10000
            warm=-1            | spec.warm -1 is negative
            warm=4             | spec.warm 4 is above size 3
            advance            | set them on the lease
            clok=1             | spec.clok is unknown
            """)
    void specIsCheckedAgain(String history, String message) {
        check(history, "0 0 0 0", Reason.INVALID_SPEC, 0);
        assertThat(status().condition(Conditions.STALLED).orElseThrow().getMessage())
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply run lease lease oldStatus restart                                | FILLED        |
            apply exit wait=2 sweep oldStatus restart                              | MEMBER_FAILED | MEMBER_FAILED
            size=1&warm=1 run deletePod wait=61 wait=20 oldStatus restart wait=9  | FILLED        | MEMBER_STUCK
            size=1&warm=1 run deletePod wait=61 wait=20 oldStatus restart wait=10 | MEMBER_STUCK  | MEMBER_STUCK
            """)
    void statusOfTheFirstReleaseIsUnderstood(String history, Reason ready, Reason degraded) {
        play(history);
        assertThat(Verdict.in(status().conditions()).map(Verdict::reason)).contains(ready);
        assertThat(Verdict.in(status().conditions(), Conditions.DEGRADED).map(Verdict::reason))
                .isEqualTo(Optional.ofNullable(degraded));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"apply run lease lease", "apply exit wait=2 sweep", "size=1&warm=1 run deletePod wait=61 wait=31"
            })
    void conditionsAreNoMemory(String history) {
        play(history);
        PoolStatus before = status();

        play("noConditions restart");

        assertThat(status())
                .usingRecursiveComparison()
                .ignoringFields("conditions.lastTransitionTime")
                .isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            clock: {offset: -30d}                ; ''                    ; {offset=-2592000, pause=freeze}
            clock: {offset: -30d}, idle: Frozen  ; ''                    ; {offset=-2592000, pause=freeze, reset=leased}
            clock: {offset: -30d}                ; clock: {advance: 0}   ; {offset=-2592000, pause=freeze}
            clock: {offset: -30d, rate: 60}      ; clock: {reset: a}     ; {offset=-2592000, pause=freeze, rate=60, reset=a}
            clock: {offset: 1, pause: continue}  ; clock: {offset: 2}    ; {in-place=true, offset=2, pause=continue, rate=1, reset=leased}
            clock: {offset: 1}                   ; clock: {offset: 1}    ; {offset=1, pause=freeze, rate=1, reset=leased}
            idle: Frozen                         ; clock: {start: 2030-01-01T00:00Z, rate: 0} ; {in-place=true, pause=freeze, rate=0, reset=leased, start=2030-01-01T00:00:00Z}
            """)
    void leasesClockOverlaysItsPoolsBeforeItIsReady(String pool, String lease, String annotations) {
        cluster.apply(pool);
        play("run");
        cluster.lease(lease);
        controller.settle(false);
        Sandbox before = cluster.leases.all().get(0);
        play("run");

        assertThat(ClockAnnotations.among(firstToBeLeased().getMetadata().getAnnotations())
                        .toString()
                        .replace(Names.CLOCK_ANNOTATION_PREFIX, ""))
                .isEqualTo(annotations);
        assertThat(before.readStatus().readyAt() == null)
                .as("waits for the node")
                .isEqualTo(annotations.contains("reset"));
        assertThat(Verdict.tells(cluster.leases.all().get(0).readStatus().conditions(), Reason.RUNNING))
                .isTrue();
    }

    @Test
    void leaseIsTimedAsWarmOrColdUntilThePoolHasGone() {
        play("warm=1 run lease lease wait=3 run");
        assertThat(Stream.of("warm", "cold"))
                .map(start -> controller
                        .meters
                        .get("sandglass.pool.lease")
                        .tag("start", start)
                        .timer())
                .map(timer -> timer.count() + " in " + timer.totalTime(TimeUnit.SECONDS))
                .containsExactly("1 in 0.0", "1 in 3.0");

        play("deletePool");

        assertThat(controller.meters.getMeters())
                .noneMatch(meter -> "pool".equals(meter.getId().getTag("pool")));
    }

    @Test
    void memberOnAProcessorThatCannotRestoreItIsReplacedWithoutABackOff() {
        check("base fromBase&warm=1 schedule=a restoreFails&nodes=a/t/x run", "1 0 0 0", Reason.FILLED, 2);
        assertThat(status().backoff()).isNull();
    }

    @Test
    void frozenMembersWithoutAClockStillReportOne() {
        play("idle=Frozen run");
        assertThat(status().clock().pause()).isEqualTo("freeze");
    }

    @Test
    void eachChangeOfReasonIsOneEvent() {
        play("apply noImage noImage run lease run lease run");
        assertThat(api.told).containsExactly(Reason.FILLING, Reason.IMAGE_PULL_FAILED, Reason.FILLED);
    }

    private void check(String history, String counts, Reason ready, int podsMade) {
        play(history);
        PoolStatus status = status();
        assertThat("%d %d %d %d".formatted(status.warm(), status.starting(), status.leased(), status.waiting()))
                .isEqualTo(counts);
        assertThat(Verdict.in(status.conditions()).orElseThrow().reason()).isEqualTo(ready);
        assertThat(cluster.pods.changes().stream()
                        .map(change -> change.resource().getMetadata().getUid())
                        .distinct())
                .hasSize(podsMade);
    }

    private PoolStatus status() {
        return cluster.pool().readStatus();
    }

    /** Happenings that are joined by & are seen together. */
    private void play(String history) {
        for (String happenings : history.split(" ", -1)) {
            Stream.of(happenings.split("&", -1)).forEach(this::happen);
            controller.settle(happenings.equals("run"));
        }
    }

    private void happen(String happening) {
        String[] words = happening.split("[:=]", 2);
        List<Pod> pods = cluster.pods.all();
        Stream<Pod> pending = pods.stream().filter(pod -> new PodView(pod).isPending());
        switch (words[0]) {
            case "run" -> {}
            case "apply" -> cluster.apply("");
            case "offset" -> cluster.apply("clock: {offset: -30d}");
            case "advance" -> cluster.apply("clock: {advance: 1d}");
            case "fast" -> cluster.apply("clock: {offset: -30d, rate: 60}");
            case "respell" -> cluster.apply("clock: {offset: -2592000, pause: FREEZE}");
            case "start" -> cluster.apply("clock: {start: '2001-01-01T00:00:00Z'}");
            case "fromBase" -> cluster.apply("image: null, from: {snapshot: base}");
            case "httpProbe" ->
                cluster.apply("image: null, podTemplate: {spec: {containers:"
                        + " [{name: a, image: b, livenessProbe: {httpGet: {port: 80}}}]}}");
            case "deletePool" -> cluster.pools.remove(cluster.pool());
            case "lease" -> cluster.lease(words.length == 1 ? "" : words[1].replace("=", ": "));
            case "release" -> cluster.leases.remove(cluster.leases.all().get(0));
            case "restart" -> {
                controller.close();
                controller = new SimulatedController(cluster, api, random, 0);
            }
            case "oldStatus" -> cluster.pools.update(cluster.pool(), pool -> pool.setStatus(status().with(null, null)));
            case "noConditions" ->
                cluster.pools.update(cluster.pool(), pool -> pool.setStatus(withoutConditions(status())));
            case "wait" -> cluster.pass(Duration.ofSeconds(Long.parseLong(words[1])));
            case "quota" -> cluster.refusal = "exceeded quota: pods";
            case "room" -> cluster.refusal = null;
            case "base" -> capture();
            case "nodes" -> TestNodes.objects(words[1]).forEach(cluster.nodes::create);
            case "schedule" ->
                pending.forEach(
                        pod -> cluster.pods.update(pod, bound -> bound.getSpec().setNodeName(words[1])));
            case "tend" -> pods.forEach(cluster::tend);
            case "sweep" -> pods.stream().filter(Pod::isMarkedForDeletion).forEach(cluster.pods::remove);
            case "noImage" ->
                pending.forEach(pod -> cluster.setStatus(
                        pod, "containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull}}}]"));
            case "noNode" ->
                pending.forEach(pod -> {
                    // Admission adds the RuntimeClass's selector.
                    cluster.pods.update(
                            pod,
                            admitted -> admitted.getSpec().setNodeSelector(Map.of(Names.NODE_READY_LABEL, "true")));
                    cluster.setStatus(
                            cluster.pods.get(pod.getMetadata().getName()),
                            "conditions: [{type: PodScheduled, status: 'False'}]");
                });
            case "exit" ->
                pending.forEach(pod -> {
                    cluster.report(pod, "first", null);
                    cluster.setStatus(cluster.pods.get(pod.getMetadata().getName()), "phase: Failed");
                });
            case "restarted" ->
                cluster.setStatus(
                        firstToBeLeased(), "phase: Running, containerStatuses: [{name: main, restartCount: 1}]");
            case "finish" -> cluster.setStatus(firstToBeLeased(), "phase: Succeeded");
            case "evict" -> cluster.setStatus(firstToBeLeased(), "phase: Failed, reason: Evicted");
            case "deletePod" -> cluster.delete(firstToBeLeased());
            case "newSandbox" -> cluster.report(firstToBeLeased(), "second", null);
            case "restoreFails" ->
                cluster.report(firstToBeLeased(), "first", new NodeReport.Failure("EngineUnavailable", "gone"));
            case "misreport" ->
                cluster.annotate(firstToBeLeased(), Names.REPORT_ANNOTATION, new NodeReport("first", null).toJson());
            default -> cluster.apply(words[0] + ": " + words[1]);
        }
    }

    private static PoolStatus withoutConditions(PoolStatus status) {
        KubernetesSerialization json = new KubernetesSerialization();
        return json.convertValue(json.convertValue(status, ObjectNode.class).without("conditions"), PoolStatus.class);
    }

    private Pod firstToBeLeased() {
        List<Sandbox> leases = cluster.leases.all();
        return leases.isEmpty()
                ? cluster.pods.all().get(0)
                : cluster.pods.get(leases.get(0).readStatus().podName());
    }

    private void capture() {
        cluster.snapshots.all().forEach(cluster.snapshots::remove);
        cluster.snapshots.create(
                new KubernetesSerialization().unmarshal("""
                metadata: {name: base, namespace: test, finalizers: [%s]}
                spec: {sandbox: box}
                status:
                  phase: Ready
                  conditions: [{type: Ready, reason: Captured}]
                  order: {podName: box, podUid: box, type: memory}
                  cpuFeatures: x,y
                  report: {captured: {capturedAt: a, guestTime: b, storage: Node, digest: c, engine: {}}}
                  podTemplate: {spec: {containers: [{name: main, image: pinned}]}}
                """.formatted(Writes.IN_USE), SandboxSnapshot.class));
    }
}
