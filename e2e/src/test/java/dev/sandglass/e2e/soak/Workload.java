package dev.sandglass.e2e.soak;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxStatus;
import dev.sandglass.api.sandbox.State;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.clock.SharedClock;
import dev.sandglass.e2e.harness.clock.SteeredClock;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A user who never waits for an answer. */
final class Workload {
    static final String BIRTHPLACE = "/tmp/birthplace";
    static final String SHARED = "shared";
    static final List<String> TYPES = List.of("memory", "filesystem");

    private static final int MAX_SANDBOXES = 8;
    private static final int MAX_SNAPSHOTS = 4;

    /** It notes the pod in which its files began, and is not ready before that. A restore must bring that note along. */
    static final String GUEST = """
            podTemplate: {spec: {restartPolicy: Never, terminationGracePeriodSeconds: 0, containers: [{
              name: main, image: '%s', env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}],
              command: [sh, -c, 'test -s %2$s || echo $POD >%2$s; exec ticker'],
              startupProbe: {exec: {command: [test, -s, %2$s]}, periodSeconds: 1, timeoutSeconds: 60, failureThreshold: 600}
            }]}}""".formatted(Images.PROGRAMS, BIRTHPLACE).replace('\n', ' ');

    private static final List<String> CLOCKS = List.of(
            "{offset: -400d}",
            "{offset: 1y, pause: continue}",
            "{start: '2001-02-03T04:05:06Z'}",
            "{pause: freeze}",
            "{offset: -30d, rate: 2, onRestore: Continue}",
            "{advance: 1d, step: 1h}",
            "null");

    private static final List<String> LEASE_CLOCKS =
            List.of("{start: '2040-01-01T00:00:00Z'}", "{offset: -1d, rate: 2}", "null");

    private enum Act {
        CREATE,
        LEASE,
        RESTORE,
        PAUSE,
        RESUME,
        STEER,
        STEER_SHARED,
        STOP,
        SNAPSHOT,
        DELETE,
        DELETE_SNAPSHOT
    }

    private final TestNamespace namespace;
    private final Random random;
    private final Map<Act, Integer> tally = new EnumMap<>(Act.class);
    private int names;

    /** Starts with one of everything, so that even a short run has something to lose. */
    Workload(TestNamespace namespace, Random random) {
        this.namespace = namespace;
        this.random = random;
        namespace.apply(SandboxHandle.manifest("first", GUEST + ", clock: {offset: -30d}") + """
                ---
                {apiVersion: sandglass.dev/v1alpha1, kind: SandboxPool, metadata: {name: pool},
                 spec: {size: 12, warm: 1, idle: Frozen, %s, clock: {start: '2030-01-01T00:00:00Z'}}}
                """.formatted(GUEST));
        namespace.apply(SharedClock.manifest(SHARED, "offset: -7d") + """
                ---
                {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: %1$s}, spec: {selector: {matchLabels: {app: %1$s}},
                 template: {metadata: {labels: {app: %1$s}, annotations: {sandglass.dev/clock: %1$s}},
                  spec: {runtimeClassName: gvisor-sandglass, terminationGracePeriodSeconds: 0, containers: [{name: main, %2$s, stdin: true}]}}}}
                """.formatted(SHARED, Guests.PROGRAMS));
        SnapshotHandle.capture(namespace, "first", "sandbox: first, type: memory");
    }

    Map<?, Integer> tally() {
        return tally;
    }

    void runUntil(Instant stop) throws InterruptedException {
        while (Instant.now().isBefore(stop)) {
            // Each step has a generator of its own, so that one that cannot be taken does not shift the later ones.
            Random step = new Random(random.nextLong());
            Act act = pick(step, List.of(Act.values()));
            try {
                if (attempt(act, step)) {
                    tally.merge(act, 1, Integer::sum);
                    Thread.sleep(step.nextInt(1500));
                }
            } catch (KubernetesClientException apiServerIsDown) {
                Thread.sleep(500);
            }
        }
    }

    private boolean attempt(Act act, Random step) {
        List<String> sandboxes = namesOf(Sandbox.class);
        List<String> snapshots = namesOf(SandboxSnapshot.class);
        boolean room = sandboxes.size() < MAX_SANDBOXES;
        String options = ", clock: %s, saveOnStop: %s".formatted(pick(step, CLOCKS), pick(step, TYPES));
        return switch (act) {
            case CREATE -> room && create(SandboxHandle.manifest("box" + ++names, GUEST + options));
            case LEASE ->
                room
                        && create(SandboxHandle.manifest(
                                "lease" + ++names, "from: {pool: pool}, clock: " + pick(step, LEASE_CLOCKS)));
            case RESTORE ->
                room
                        && create(SandboxHandle.manifest(
                                "copy" + ++names,
                                "from: {snapshot: %s}".formatted(pickOrFirst(step, snapshots)) + options));
            case PAUSE -> ask(pickOrFirst(step, sandboxes), "Paused");
            case RESUME -> askOne(step, Workload::isHeld, "Running");
            case STEER -> steer(pickOrFirst(step, sandboxes), steering(step));
            case STEER_SHARED -> new SharedClock(namespace, SHARED).ask(steering(step)) != null;
            case STOP -> askOne(step, Workload::mayStop, "Stopped");
            case SNAPSHOT ->
                snapshots.size() < MAX_SNAPSHOTS
                        && create(SnapshotHandle.manifest(
                                "saved" + ++names,
                                "sandbox: %s, type: %s".formatted(pickOrFirst(step, sandboxes), pick(step, TYPES))));
            case DELETE -> !room && delete(Sandbox.class, pick(step, sandboxes));
            case DELETE_SNAPSHOT ->
                snapshots.size() >= MAX_SNAPSHOTS && delete(SandboxSnapshot.class, pick(step, snapshots));
        };
    }

    /** Those that may be deleted: not the first, and no Sandbox's own saves. */
    private List<String> namesOf(Class<? extends HasMetadata> kind) {
        return namespace.client().resources(kind).list().getItems().stream()
                .filter(resource ->
                        resource.getMetadata().getOwnerReferences().isEmpty() && !resource.isMarkedForDeletion())
                .map(resource -> resource.getMetadata().getName())
                .filter(name -> !name.equals("first"))
                .toList();
    }

    private boolean create(String manifest) {
        return namespace.client().resource(manifest).create() != null;
    }

    private boolean ask(String sandbox, String state) {
        Guests.ask(namespace, sandbox, state);
        return true;
    }

    private boolean steer(String sandbox, String fields) {
        new SteeredClock(namespace, sandbox).ask(fields);
        return true;
    }

    /** Fields of a clock that act at once. At the rate 0 a guest would not tick, and at a high one it would never idle. */
    static String steering(Random step) {
        int hours = step.nextInt(100);
        return pick(
                step,
                List.of(
                        "rate: " + pick(step, List.of("0.5", "3", "null")),
                        "advance: %dh, step: null".formatted(hours),
                        "advance: %dh, step: 10m, stepTimeout: 50ms".formatted(hours),
                        "reset: '%d'".formatted(step.nextLong())));
    }

    private boolean askOne(Random step, Predicate<Sandbox> fits, String state) {
        List<Sandbox> candidates = namespace.client().resources(Sandbox.class).list().getItems().stream()
                .filter(fits)
                .toList();
        return !candidates.isEmpty() && ask(pick(step, candidates).getMetadata().getName(), state);
    }

    private static boolean isHeld(Sandbox sandbox) {
        State state = sandbox.readSpec().state();
        return state == State.PAUSED || state == State.STOPPED;
    }

    /** Only one that is ready, so that its save has the note in it. */
    private static boolean mayStop(Sandbox sandbox) {
        SandboxStatus status = sandbox.readStatus();
        return sandbox.getMetadata().getName().matches("(box|copy).*")
                && status.observedGeneration() == sandbox.getMetadata().getGeneration()
                && status.podName() != null
                && status.startingSince() == null;
    }

    private boolean delete(Class<? extends HasMetadata> kind, String name) {
        return !namespace.client().resources(kind).withName(name).delete().isEmpty();
    }

    private static String pickOrFirst(Random step, List<String> names) {
        return pick(step, Stream.concat(Stream.of("first"), names.stream()).toList());
    }

    static <T> T pick(Random step, List<T> choices) {
        return choices.get(step.nextInt(choices.size()));
    }
}
