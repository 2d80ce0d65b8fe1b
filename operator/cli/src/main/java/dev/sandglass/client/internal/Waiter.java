package dev.sandglass.client.internal;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.client.SandglassException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Watches a resource until the controller has done what was asked, or will not. */
public record Waiter(Cluster cluster, Duration timeout, Progress progress) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);

    /** The controller keeps trying after these, but their cause is mostly a typing error, so a wait gives up early. */
    private static final Set<String> LIKELY_MISTAKES = Set.of("ImagePullFailed", "NameTaken");

    private static final Duration LONGEST_WAIT_ON_MISTAKE = Duration.ofSeconds(30);
    private static final long TICK_MILLIS = 200;

    /** Decides whether a wait is over. */
    private interface Goal {
        boolean isReached(Optional<Resource> latest, Duration inThisReason);
    }

    /** Returns the resource once it is Ready for this spec or a later one. */
    Resource untilReady(Resource written) {
        return untilReadyOr(written, any -> false);
    }

    /** As {@link #untilReady}, but a status that passes the test will do too. */
    public Resource untilReadyOr(Resource written, Predicate<Resource> isEnough) {
        return until(written, (latest, inThisReason) -> {
                    Resource resource = latest.orElseThrow(() -> Cluster.deleted(written));
                    return resource.generation() >= written.generation()
                            && ((resource.isObserved() && isEnough.test(resource)) || isReady(resource, inThisReason));
                })
                .orElseThrow();
    }

    /** Its present state, but not that of the moment between a sandbox's start and its readiness. */
    public Resource settled(Resource known) {
        Resource current = cluster.refresh(known);
        return current.isAboutToBeReady() ? untilItShows(current, latest -> !latest.isAboutToBeReady()) : current;
    }

    /** Returns the resource once it passes the test. */
    public Resource untilItShows(Resource known, Predicate<Resource> test) {
        return until(
                        cluster.refresh(known),
                        (latest, inThisReason) -> test.test(latest.orElseThrow(() -> Cluster.deleted(known))))
                .orElseThrow();
    }

    /** Takes the resource as it was before its deletion. Throws at once for a snapshot that a pool still names. */
    public void untilGone(Resource deleted) {
        List<String> pools = poolsThatHold(deleted);
        if (!pools.isEmpty()) {
            throw ClientReason.IN_USE.because(
                    "%s is marked for deletion, but stays while it is the source of %s; delete that, or give it another"
                            .formatted(deleted, String.join(" and ", pools)));
        }
        until(deleted, (latest, inThisReason) -> latest.isEmpty());
    }

    private List<String> poolsThatHold(Resource resource) {
        if (resource.kind() != Kind.SNAPSHOT
                || !resource.holds("Ready")
                || resource.json().at("/metadata/finalizers").isEmpty()) {
            return List.of();
        }
        try {
            return cluster.list(Kind.POOL, false).stream()
                    .filter(pool -> !pool.isBeingDeleted()
                            && pool.text("/spec/from/snapshot").equals(resource.name()))
                    .map(Resource::toString)
                    .toList();
        } catch (SandglassException e) {
            // To delete a snapshot needs no right to see pools.
            if (!ClientReason.FORBIDDEN.matches(e)) {
                throw e;
            }
            return List.of();
        }
    }

    /** Throws if it is of no use to wait for longer. */
    static boolean isReady(Resource resource, Duration inThisReason) {
        if (!resource.isObserved()) {
            return false;
        }
        if (resource.holds("Stalled")
                || (LIKELY_MISTAKES.contains(resource.reason())
                        && inThisReason.compareTo(LONGEST_WAIT_ON_MISTAKE) >= 0)) {
            throw new SandglassException(resource.reason(), resource + ": " + state(resource));
        }
        return resource.holds("Ready");
    }

    private Optional<Resource> until(Resource known, Goal goal) {
        BlockingQueue<Optional<Resource>> changes = new LinkedBlockingQueue<>();
        CompletableFuture<?> watch = CompletableFuture.completedFuture(true);
        boolean awaitsAnswer = !known.isObserved();
        Optional<Resource> latest = Optional.of(known);
        long start = System.nanoTime();
        long reasonSince = start;
        long steppedAt = start;
        try {
            while (!goal.isReached(latest, since(reasonSince))) {
                Resource resource = latest.orElse(known);
                if (changes.isEmpty() && watch.isDone()) {
                    watch.get();
                    watch = awaitsAnswer
                            ? cluster.watchAnswers(known, changes::add)
                            : cluster.watch(known, changes::add);
                    awaitsAnswer = false;
                    continue;
                }
                if (changes.isEmpty() && since(steppedAt).compareTo(timeout) >= 0) {
                    throw timedOut(resource);
                }
                report(resource, known, since(start));
                Optional<Resource> change = changes.poll(TICK_MILLIS, TimeUnit.MILLISECONDS);
                if (change != null) {
                    latest = change;
                    if (!change.map(Resource::reason).equals(Optional.of(resource.reason()))) {
                        reasonSince = System.nanoTime();
                    }
                    if (change.filter(later -> hasStepped(resource, later)).isPresent()) {
                        steppedAt = System.nanoTime();
                    }
                }
            }
            return latest;
        } catch (InterruptedException e) {
            throw Failures.interrupted(e);
        } catch (ExecutionException e) {
            throw Failures.of(e, cluster.server());
        } finally {
            watch.cancel(true);
            progress.done();
        }
    }

    /** An advance may take any time, as long as it moves. */
    static boolean hasStepped(Resource earlier, Resource later) {
        return later.reason().equals(ClockProgress.ADVANCING)
                && !new ClockProgress(later).done().equals(new ClockProgress(earlier).done());
    }

    private void report(Resource resource, Resource atFirst, Duration elapsed) {
        String forWhat = resource + ": " + state(resource);
        if (resource.isObserved() && resource.reason().equals(ClockProgress.ADVANCING)) {
            progress.advancing(forWhat, new ClockProgress(resource).shareSince(new ClockProgress(atFirst)), elapsed);
        } else {
            progress.waiting(forWhat, elapsed);
        }
    }

    private SandglassException timedOut(Resource resource) {
        return ClientReason.TIMEOUT.because("gave up on %s after %s: %s; %s"
                .formatted(resource, Durations.format(timeout), state(resource), advice(resource)));
    }

    static String advice(Resource resource) {
        if (resource.isBeingDeleted()) {
            return switch (resource.kind()) {
                case SNAPSHOT -> "it goes once no pool names it, no sandbox is restoring it and its data is freed";
                case CLOCK -> "it goes once no running pod follows it";
                case SANDBOX, POOL -> "it goes once their owners have removed them";
            };
        }
        return resource.isObserved() ? "allow a longer timeout if it needs one" : "run sandglass doctor";
    }

    private static String state(Resource resource) {
        if (resource.isBeingDeleted()) {
            return "Its deletion waits for the finalizers " + resource.json().at("/metadata/finalizers");
        }
        return resource.isObserved()
                ? resource.message() + " (" + resource.reason() + ")"
                : "Waiting for the controller";
    }

    private static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }
}
