package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.kube.Caches;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.network.InternetPolicy;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.status.EventRecorder;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All writes for a pool. Each is locked to the version that was judged, so a member that a lease has claimed stays. */
public final class PoolActions {
    /** As the API server's generated names: no vowels, so no words. */
    private static final String NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789";

    private static final int RANDOM_LETTERS = 8;
    private static final int MAX_HOSTNAME = 63;

    private final Caches caches;
    private final PoolCache cache;
    private final EventRecorder events;
    private final InstantSource clock;
    private final RandomGenerator random;
    private final Map<ResourceID, Refusal> refusals = new ConcurrentHashMap<>();

    public PoolActions(
            Caches caches, PoolCache cache, EventRecorder events, InstantSource clock, RandomGenerator random) {
        this.caches = caches;
        this.cache = cache;
        this.events = events;
        this.clock = clock;
        this.random = random;
    }

    /** Null if there is none, or its pod was made after all. */
    @Nullable
    Refusal lastRefusal(PoolState state) {
        return refusals.computeIfPresent(state.id(), (id, last) -> last.isDisprovedBy(state) ? null : last);
    }

    /** Stops at an edit of the pool. */
    void take(List<Decision.Step> steps, PoolState state) {
        boolean refused = false;
        for (Decision.Step step : steps) {
            if (cache.isOutdated(state)) {
                return;
            }
            try {
                if (step instanceof Decision.Create create) {
                    refused = refused || !create(create.pod(), state);
                } else if (step instanceof Decision.Settle settle) {
                    Member member = settle.member();
                    caches.members.remember(
                            Writes.patchMetadata(caches.client, member.pod().pod(), member.settle(settle.idle())));
                } else if (step instanceof Decision.Delete delete) {
                    delete(delete.member());
                }
            } catch (KubernetesClientException e) {
                // The watch is about to show what has become of that member.
                if (!Writes.isOutdated(e)) {
                    throw e;
                }
            }
        }
    }

    /** Puts the members' NetworkPolicy back. A lease tells if that fails, and the pool when it next makes a member. */
    void keepNetwork(PoolState state) {
        state.members().stream()
                .map(member -> member.pod().pod())
                .filter(InternetPolicy::isNeededBy)
                .findAny()
                .ifPresent(new InternetPolicy(caches)::keepFor);
    }

    /** Writes the status if it differs, and an Event for each reason that is new. */
    void writeStatus(SandboxPool pool, Decision decision) {
        PoolStatus previous = PoolStatuses.of(pool);
        if (decision.status().equals(previous)) {
            return;
        }
        caches.pools.remember(Writes.status(caches.client, pool, decision.status()));
        List<String> told =
                previous.conditions().stream().map(Condition::getReason).toList();
        Stream.concat(Stream.of(decision.verdict()), Stream.ofNullable(decision.trouble()))
                .distinct()
                .filter(verdict -> !told.contains(verdict.reason().text()))
                .forEach(verdict -> events.recordIfNew(pool, verdict, List.of()));
    }

    // A lease that the cache lacks may be one that its watch has yet to show.
    private void delete(Member member) {
        if (member.leaseUid() == null
                || member.isReleased(id -> caches.fetch(Sandbox.class, id).map(caches.sandboxes::remember))) {
            Writes.deleteUnchanged(caches.client, member.pod().pod());
        }
    }

    // The name is chosen here and not by generateName, so that a request that is sent again makes no second pod.
    private boolean create(Pod unnamed, PoolState state) {
        Refusal before = refusals.get(state.id());
        String name = before == null ? newName(state.id().getName()) : before.podName();
        Pod pod = new PodBuilder(unnamed).build();
        pod.getMetadata().setName(name);
        Optional<Verdict> obstacle = new InternetPolicy(caches).keepFor(pod);
        if (obstacle.isPresent()) {
            noteRefusal(obstacle.get(), name, state);
            return false;
        }
        try {
            caches.members.remember(Writes.createStrictly(caches.client, pod));
        } catch (KubernetesClientException e) {
            noteRefusal(PodDiagnosis.ofRefusal(e.getCode(), Writes.cause(e)), name, state);
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                return false;
            }
            cache.fetchMembers(state.id());
        }
        refusals.remove(state.id());
        return true;
    }

    private void noteRefusal(Verdict verdict, String podName, PoolState state) {
        Instant now = clock.instant();
        Refusal before = refusals.get(state.id());
        refusals.values().removeIf(old -> old.isForgotten(now));
        refusals.put(
                state.id(), Refusal.of(verdict, podName, cache.get(state.id()).orElse(state), before, now));
    }

    private String newName(String pool) {
        String prefix = pool.substring(0, Math.min(pool.length(), MAX_HOSTNAME - RANDOM_LETTERS - 1));
        StringBuilder name = new StringBuilder(prefix.replace('.', '-')).append('-');
        random.ints(RANDOM_LETTERS, 0, NAME_LETTERS.length()).forEach(i -> name.append(NAME_LETTERS.charAt(i)));
        return name.toString();
    }
}
