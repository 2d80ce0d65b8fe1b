package dev.sandglass.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.api.sandbox.SandboxSpec;
import dev.sandglass.api.snapshot.SandboxSnapshot;
import dev.sandglass.api.snapshot.SnapshotPhase;
import dev.sandglass.e2e.harness.TestNamespace;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A second user, who edits Sandboxes just while they are in a transition. No edit gives leave to lose anything. */
final class Edits implements AutoCloseable {
    /** A start begins anew after some edits, and must get to end. */
    private static final int MOST_PER_TRANSITION = 2;

    private static final int INVALID = 422;

    private record Turn(Transition transition, int edits) {}

    private final TestNamespace namespace;
    private final Random random;
    private final Map<String, Turn> turns = new HashMap<>();
    private final Map<Transition, Integer> tally = new EnumMap<>(Transition.class);
    private final List<String> refusals = new ArrayList<>();
    private final SharedIndexInformer<Sandbox> sandboxes;
    private final SharedIndexInformer<SandboxSnapshot> snapshots;
    private boolean allowed;

    Edits(TestNamespace namespace, Random random) {
        this.namespace = namespace;
        this.random = random;
        sandboxes = Changes.watch(namespace, Sandbox.class, (before, after) -> see(after));
        snapshots = Changes.watch(namespace, SandboxSnapshot.class, (before, after) -> see(after));
    }

    synchronized Map<Transition, Integer> tally() {
        return new EnumMap<>(tally);
    }

    /** Edits that the API server has found invalid, which would otherwise pass for its outages. */
    synchronized List<String> refusals() {
        return List.copyOf(refusals);
    }

    /** Returns once no edit is under way. */
    synchronized void allow(boolean fromNow) {
        allowed = fromNow;
    }

    private synchronized void see(Sandbox sandbox) {
        String name = sandbox.getMetadata().getName();
        Transition transition = Transition.of(sandbox).orElse(null);
        Turn turn = turns.remove(name);
        if (transition != null) {
            int done = turn != null && turn.transition() == transition ? turn.edits() : 0;
            boolean edited = done < MOST_PER_TRANSITION && mayEdit(sandbox, transition);
            turns.put(name, new Turn(transition, edited ? done + 1 : done));
        }
    }

    private synchronized void see(SandboxSnapshot snapshot) {
        if (!allowed || snapshot.readStatus().phase() != SnapshotPhase.CAPTURING) {
            return;
        }
        Sandbox source = sandboxes
                .getStore()
                .getByKey(namespace.name() + "/" + snapshot.readSpec().sandbox());
        if (source != null) {
            mayEdit(
                    source,
                    snapshot.getMetadata().getOwnerReferences().isEmpty() ? Transition.CAPTURING : Transition.STOPPING);
        }
    }

    /** Each change is a chance, so edits meet every stage of a transition, and some transitions have none. */
    private boolean mayEdit(Sandbox sandbox, Transition transition) {
        if (!allowed || (tally.containsKey(transition) && random.nextBoolean())) {
            return false;
        }
        String name = sandbox.getMetadata().getName();
        String patch = new KubernetesSerialization()
                .unmarshal("---\n" + Workload.pick(random, patchesFor(sandbox.readSpec())), JsonNode.class)
                .toString();
        try {
            namespace.client().resource(sandbox).patch(PatchContext.of(PatchType.JSON_MERGE), patch);
        } catch (KubernetesClientException e) {
            if (e.getCode() == INVALID) {
                refusals.add(e.getMessage());
            }
            return false;
        }
        System.out.println(Instant.now() + " Edited " + name + " while " + transition + ": " + patch);
        tally.merge(transition, 1, Integer::sum);
        return true;
    }

    private List<String> patchesFor(SandboxSpec spec) {
        int number = random.nextInt(100);
        List<String> patches = new ArrayList<>(List.of(
                "spec: {ttl: %dh}".formatted(24 + number),
                "spec: {startTimeout: %dh}".formatted(24 + number),
                "metadata: {annotations: {%s: '%d'}}".formatted(Names.RENEWAL_ANNOTATION, random.nextLong()),
                "metadata: {labels: {edit: '%d'}}".formatted(number)));
        patches.add("spec: {clock: {%s}}".formatted(Workload.steering(random)));
        if (spec.fromPool() == null) {
            patches.add("spec: {updatePolicy: %s}".formatted(Workload.pick(random, List.of("InPlace", "null"))));
            patches.add("spec: {clock: {offset: %dd, start: null, pause: null}}".formatted(number - 50));
            patches.add("spec: {clock: %s}"
                    .formatted(Workload.pick(
                            random,
                            List.of(
                                    "{offset: null, start: '20%02d-01-01T00:00:00Z'}".formatted(number),
                                    "{pause: continue}",
                                    "null"))));
            patches.add("spec: {saveOnStop: %s}".formatted(Workload.pick(random, Workload.TYPES)));
            patches.add("spec: {saveOnce: {type: %s, id: '%d'}}"
                    .formatted(Workload.pick(random, Workload.TYPES), random.nextLong()));
        }
        // The others have theirs in a podTemplate, whose edit asks to discard a save.
        if (spec.fromSnapshot() != null) {
            patches.add("spec: {resources: {limits: {memory: %dMi}}}".formatted(256 + number));
            patches.add("spec: {resources: {requests: {cpu: %dm}}}".formatted(1 + number / 10));
        }
        return patches;
    }

    @Override
    public void close() {
        snapshots.close();
        sandboxes.close();
    }
}
