package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.PoolStatus.Backoff;
import dev.sandglass.api.spec.Lifetimes;
import dev.sandglass.controller.pod.CpuNeeds;
import dev.sandglass.controller.pod.PodDiagnosis;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pool.Member.State;
import dev.sandglass.controller.status.Reason;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a pool's unleased members, from its spec, its last status and what was observed. It calls
 * nothing.
 *
 * <p>The pool wants one unleased member for each place of its reserve and each lease that waits, within its size.
 * Members that start, are stuck or have failed all count as such, so trouble never makes more of them.
 */
final class PoolLifecycle {
    /** The most steps of each kind in one decision, so that members are replaced in batches and none waits long. */
    static final int BATCH = 16;

    /** How long a Ready pool without a usable member is in trouble before it is not Ready. */
    private static final Duration BRIEF_TROUBLE = Duration.ofSeconds(30);

    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(5);
    private static final Duration FORGIVEN_AFTER = Duration.ofMinutes(10);

    private final Observed observed;
    private final PoolState state;
    private final Desired.Valid desired;
    private final Instant now;
    private final PoolStatus previous;
    private final MemberTemplate template;
    private final List<Member> failed;
    private final List<Member> starting;
    private final List<Member> warm;
    private final int leased;
    private final int wanted;
    private final @Nullable Backoff backoff;

    private PoolLifecycle(Observed observed, Desired.Valid desired, Instant now) {
        this.observed = observed;
        this.state = observed.state();
        this.desired = desired;
        this.now = now;
        previous = PoolStatuses.of(state.pool());
        template = MemberTemplate.of(state.pool(), desired, observed.snapshot(), observed.nodes());
        failed = current(State.EXITED, State.BROKEN);
        starting = current(State.STARTING, State.UNSETTLED);
        warm = current(State.WARM);
        leased = observed.leased();
        wanted = Math.max(0, Math.min(desired.warm() + observed.waiting(), desired.size() - leased));
        boolean sameRevision = desired.plan().revision().equals(previous.revision());
        backoff = nextBackoff(sameRevision ? previous.backoff() : null, !failed.isEmpty(), now);
    }

    static Decision decide(Observed observed, Instant now) {
        Desired desired = observed.state().desired();
        if (desired instanceof Desired.Invalid invalid) {
            // The members stay, since the edit that fixes the spec may well leave them current.
            var reserve = PoolStatuses.Reserve.none(observed.state().pool().readStatus());
            PoolStatus status = PoolStatuses.next(observed, reserve, invalid.verdict(), invalid.verdict(), now);
            return new Decision(
                    status,
                    invalid.verdict(),
                    invalid.verdict(),
                    deletions(observed.state(), observed.releasedMembers()),
                    null);
        }
        return new PoolLifecycle(observed, (Desired.Valid) desired, now).decide();
    }

    private Decision decide() {
        int missing = wanted - failed.size() - starting.size() - warm.size();
        int toCreate = Math.min(missing, desired.size() - state.occupied());
        Optional<Refusal> refusal =
                Optional.ofNullable(observed.refusal()).filter(last -> toCreate > 0 && last.holdsBack(state, now));
        Optional<Instant> retry =
                Optional.ofNullable(backoff).filter(wait -> !wait.over()).map(PoolLifecycle::until);
        boolean retryIsDue = retry.filter(at -> !at.isAfter(now)).isPresent();

        List<Decision.Step> steps = steps(refusal.isEmpty() ? toCreate : 0, -missing, retryIsDue);

        List<SlowMember> slowMembers = slowMembers(missing > 0 && toCreate <= 0);
        Verdict trouble = trouble(refusal, slowMembers).orElse(null);
        var reserve = PoolStatuses.Reserve.of(state, desired, warm.size(), starting.size(), backoff);
        Verdict verdict = verdict(trouble, reserve.clockSummary() != null);
        Stream<Instant> verdicts = Stream.concat(
                slowMembers.stream().map(SlowMember::due),
                Stream.ofNullable(trouble).map(any -> endOfBriefTrouble()));
        Stream<Instant> retries = Stream.concat(retry.stream(), refusal.map(Refusal::until).stream());
        Instant again = Lifetimes.earliest(Stream.concat(retries, verdicts.filter(now::isBefore)));
        return new Decision(
                PoolStatuses.next(observed, reserve, verdict, trouble, now), verdict, trouble, steps, again);
    }

    private List<Decision.Step> steps(int toCreate, int toSpare, boolean retryIsDue) {
        List<Decision.Step> steps = new ArrayList<>();
        starting.stream()
                .filter(member -> member.is(State.UNSETTLED))
                .limit(batch(state))
                .forEach(member -> steps.add(new Decision.Settle(member, desired.idle())));
        Pod pod = template.pod();
        if (pod != null && toCreate > 0) {
            steps.addAll(Collections.nCopies(Math.min(toCreate, batch(state)), new Decision.Create(pod)));
        }
        steps.addAll(deletions(
                state,
                Stream.of(
                                observed.releasedMembers(),
                                outdated(),
                                failed.stream().filter(any -> retryIsDue),
                                surplus(toSpare).stream())
                        .flatMap(members -> members)));
        return steps;
    }

    /** The first cause that keeps members from starting. */
    private Optional<Verdict> trouble(Optional<Refusal> refusal, List<SlowMember> slowMembers) {
        return Optional.ofNullable(template.obstacle())
                .or(() -> refusal.map(Refusal::verdict))
                .or(this::troubleOfMembers)
                .or(() -> slowMembers.stream()
                        .filter(late -> !late.due().isAfter(now))
                        .map(SlowMember::verdict)
                        .findFirst());
    }

    private List<Member> current(State... states) {
        return observed.members(states)
                .filter(member -> !isSuperseded(member))
                .sorted(Member.OLDEST_FIRST)
                .toList();
    }

    /** Through no fault of its own, so it is replaced without a back-off. */
    private boolean isSuperseded(Member member) {
        return template.hasReplacedSnapshotOf(member)
                || CpuNeeds.misplacement(member.pod(), observed.nodes()).isPresent();
    }

    private List<SlowMember> slowMembers(boolean lacksPlaces) {
        Stream<Member> leaving = lacksPlaces ? current(State.LEAVING).stream() : Stream.empty();
        return Stream.concat(
                        starting.stream()
                                .filter(member -> member.is(State.STARTING)
                                        && !member.pod().isReady())
                                .map(SlowMember::unready),
                        leaving.flatMap(member -> SlowMember.undeleted(member).stream()))
                .toList();
    }

    private Instant endOfBriefTrouble() {
        return (previous.trouble() == null
                        ? now
                        : Instant.parse(previous.trouble().since()))
                .plus(BRIEF_TROUBLE);
    }

    private Stream<Member> outdated() {
        return observed.members(State.values())
                .filter(member -> member.leaseUid() == null && !member.is(State.LEAVING))
                .filter(member -> member.is(State.OUTDATED) || isSuperseded(member));
    }

    /** Those that are furthest from serving a lease. */
    private List<Member> surplus(int count) {
        if (count <= 0) {
            return List.of();
        }
        List<Member> byUse = new ArrayList<>(warm);
        Map<Boolean, List<Member>> stuck = starting.stream()
                .collect(Collectors.partitioningBy(member -> troubleOf(member).isPresent()));
        Stream.of(stuck.get(false), stuck.get(true), failed).forEach(byUse::addAll);
        return byUse.subList(byUse.size() - count, byUse.size());
    }

    private static int batch(PoolState state) {
        return BATCH * state.bulk();
    }

    private static List<Decision.Step> deletions(PoolState state, Stream<Member> members) {
        Set<String> uids = new HashSet<>();
        return members.filter(member -> uids.add(member.uid()))
                .limit(batch(state))
                .<Decision.Step>map(Decision.Delete::new)
                .toList();
    }

    private Optional<Verdict> troubleOfMembers() {
        return Stream.concat(failed.stream(), starting.stream())
                .map(this::troubleOf)
                .flatMap(Optional::stream)
                .findFirst()
                .or(this::lastingFailure);
    }

    private Optional<Verdict> troubleOf(Member member) {
        PodView pod = member.pod();
        return Optional.ofNullable(member.problem())
                .or(() -> pod.stateProblem()
                        .map(problem -> Reason.STATE_NOT_REACHED.because("The member " + pod.name() + " is not "
                                + desired.idle().text() + " yet, and the node keeps trying: " + problem)))
                .or(() -> PodDiagnosis.ofTrouble(pod, observed.context().apply(pod)));
    }

    /** A failure stands while its replacement starts, or the condition would come and go with each attempt. */
    private Optional<Verdict> lastingFailure() {
        if (backoff == null || wanted == 0 || !warm.isEmpty()) {
            return Optional.empty();
        }
        Instant retried = until(backoff).truncatedTo(ChronoUnit.SECONDS);
        boolean fixed = state.members().stream()
                .anyMatch(member ->
                        member.leaseUid() != null && !member.createdAt().isBefore(retried));
        boolean wasFailure = previous.trouble() != null && previous.trouble().failure();
        return wasFailure && !fixed ? state.trouble() : Optional.empty();
    }

    /** Once Ready, a pool stays so through leases and refills, for as long as it is of any use. */
    private Verdict verdict(@Nullable Verdict trouble, boolean anyHasStarted) {
        Verdict filled = Reason.FILLED.because("The reserve has filled");
        boolean wasReady =
                Boolean.TRUE.equals(previous.filled()) && state.pool().statusIsCurrent();
        if (trouble != null) {
            boolean usable = trouble.reason().kind() == Reason.Kind.TROUBLE
                    && (warm.size() + leased > 0 || now.isBefore(endOfBriefTrouble()));
            return wasReady && usable ? filled : trouble;
        }
        // The places that waiting leases will take are no reserve, or a busy pool would never be Ready.
        int reserve = Math.min(desired.warm(), desired.size() - leased - observed.waiting());
        boolean isFull = warm.size() >= reserve && (anyHasStarted || wanted == 0) && template.pod() != null;
        return wasReady || isFull ? filled : Reason.FILLING.because("Starting the members of the reserve");
    }

    /** A failed member keeps its slot, and its logs, for a wait that doubles from 2 s to 5 minutes. */
    private static @Nullable Backoff nextBackoff(@Nullable Backoff before, boolean anyFailed, Instant now) {
        if (!anyFailed) {
            return before == null ? null : new Backoff(before.failures(), before.until(), true);
        }
        if (before != null && !before.over()) {
            return before;
        }
        // Becoming ready forgives nothing, since a member may fail a second later.
        long failures = before == null || until(before).plus(FORGIVEN_AFTER).isBefore(now) ? 1 : before.failures() + 1;
        Duration wait = Duration.ofSeconds(Math.min(1L << Math.min(failures, 16), LONGEST_BACKOFF.toSeconds()));
        return new Backoff(
                failures, now.plus(wait).truncatedTo(ChronoUnit.MILLIS).toString(), false);
    }

    private static Instant until(Backoff backoff) {
        return Instant.parse(backoff.until());
    }
}
