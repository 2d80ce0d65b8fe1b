package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.kube.Writes;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Conditions;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one pool a step further: decides, writes, and reports. Never call it for one pool from two threads at once. */
final class PoolKeeper {
    /** As the API server's generated names: no vowels, so no words. */
    private static final String NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789";

    private static final int RANDOM_LETTERS = 8;
    private static final int MAX_HOSTNAME = 63;

    private final PoolApi api;
    private final LedgerRefresher refresher;
    private final InstantSource clock;
    private final RandomGenerator random;

    /** Adds to a census what other watches know. */
    interface Observer {
        Observed observe(Census census, @Nullable Refusal refusal);
    }

    PoolKeeper(PoolApi api, LedgerRefresher refresher, InstantSource clock, RandomGenerator random) {
        this.api = api;
        this.refresher = refresher;
        this.clock = clock;
        this.random = random;
    }

    /** Returns when to come again even if nothing changes. */
    Optional<Instant> keep(Ledger ledger, Observer observer) {
        refresher.listOnce(ledger);
        if (ledger.nextList().filter(due -> !due.isAfter(clock.instant())).isPresent()) {
            refresher.list(ledger);
        }
        Census census = ledger.isListed() ? ledger.census().orElse(null) : null;
        if (census == null) {
            return Optional.empty();
        }
        Decision decision = decide(ledger, census, observer);
        if (!decision.steps().isEmpty()) {
            take(decision.steps(), ledger, census);
            census = ledger.census().orElse(null);
            if (census == null) {
                return Optional.empty();
            }
            decision = decide(ledger, census, observer);
        }
        report(ledger, census.pool(), decision);
        Instant again = decision.steps().isEmpty() ? decision.again() : clock.instant();
        return Stream.concat(Stream.ofNullable(again), ledger.nextList().stream())
                .min(Comparator.naturalOrder());
    }

    private Decision decide(Ledger ledger, Census census, Observer observer) {
        Refusal refusal = ledger.refusal();
        if (refusal != null
                && census.everyone().anyMatch(member -> member.pod().name().equals(refusal.podName()))) {
            // The pod was made after all.
            ledger.refusal(null);
        }
        return PoolLifecycle.decide(observer.observe(census, ledger.refusal()), clock.instant());
    }

    private void take(List<Decision.Step> steps, Ledger ledger, Census census) {
        boolean refused = false;
        for (Decision.Step step : steps) {
            if (!ledger.plan().equals(census.plan())) {
                return;
            }
            if (step instanceof Decision.Create create) {
                refused = refused || !create(create.pod(), ledger, census);
            } else if (step instanceof Decision.Settle settle) {
                change(
                        ledger,
                        settle.member(),
                        pod -> ledger.fetched(new PodView(
                                api.patchMetadata(pod, settle.member().settle(settle.idle())))));
            } else if (step instanceof Decision.Delete delete) {
                // Locked to the version that was judged, so a member that a lease has claimed since then stays.
                change(ledger, delete.member(), pod -> {
                    api.delete(pod);
                    ledger.deleted(delete.member());
                });
            }
        }
    }

    private void change(Ledger ledger, Member member, Consumer<Pod> write) {
        try {
            write.accept(member.pod().pod());
        } catch (KubernetesClientException e) {
            if (!Writes.isOutdated(e)) {
                throw e;
            }
            refresher.member(ledger, member);
        }
    }

    // The name is chosen here and not by generateName, so that a request that is sent again makes no second pod.
    private boolean create(Pod unnamed, Ledger ledger, Census census) {
        Refusal before = ledger.refusal();
        String name = before == null ? newName(ledger.id().getName()) : before.podName();
        Pod pod = new PodBuilder(unnamed)
                .editMetadata()
                .withName(name)
                .endMetadata()
                .build();
        try {
            ledger.fetched(new PodView(api.create(pod)));
        } catch (KubernetesClientException e) {
            Verdict verdict = PodDiagnosis.ofRefusal(e.getCode(), Writes.cause(e));
            ledger.refusal(Refusal.of(verdict, name, ledger.census().orElse(census), before, clock.instant()));
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                return false;
            }
            refresher.pod(ledger, ResourceID.fromResource(pod));
        }
        ledger.refusal(null);
        return true;
    }

    private String newName(String pool) {
        String prefix = pool.substring(0, Math.min(pool.length(), MAX_HOSTNAME - RANDOM_LETTERS - 1));
        StringBuilder name = new StringBuilder(prefix.replace('.', '-')).append('-');
        random.ints(RANDOM_LETTERS, 0, NAME_LETTERS.length()).forEach(i -> name.append(NAME_LETTERS.charAt(i)));
        return name.toString();
    }

    private void report(Ledger ledger, SandboxPool pool, Decision decision) {
        PoolStatus previous = pool.readStatus();
        if (decision.status().equals(previous)) {
            return;
        }
        ledger.saw(api.writeStatus(pool, decision.status()));
        List<Reason> told = Stream.of(Conditions.READY, Conditions.DEGRADED)
                .flatMap(type -> Verdict.in(previous.conditions(), type).stream())
                .map(Verdict::reason)
                .toList();
        Stream.concat(Stream.of(decision.verdict()), Stream.ofNullable(decision.trouble()))
                .distinct()
                .filter(verdict -> !told.contains(verdict.reason()))
                .forEach(verdict -> api.tell(pool, verdict));
    }
}
