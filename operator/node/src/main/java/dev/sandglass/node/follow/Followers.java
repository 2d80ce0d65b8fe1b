package dev.sandglass.node.follow;

import dev.sandglass.api.sharedclock.ClockOrder;
import dev.sandglass.node.clock.Follower;
import dev.sandglass.node.clock.SentrySocket;
import dev.sandglass.node.clock.SharedLine;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.watch.PodId;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One clock's followers on this node, moved together. One that fails is noted as lagging, and holds up no other. */
final class Followers {
    private static final Logger LOG = LoggerFactory.getLogger(Followers.class);
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final Duration BETWEEN_WAKES = Duration.ofMillis(50);
    private static final String SILENT = "its gVisor does not answer, as during a capture of its memory";

    private final Map<String, Member> bySandbox = new LinkedHashMap<>();

    private static final class Member {
        final PodId pod;
        final Follower guest;

        final SharedClocks.Restoring restore;

        /** A kernel that is being restored must not be woken, so its readings stay checked, and steps wait for it. */
        boolean restoring = true;

        /** Whether its timers have yet to hear of its line. The last agent may have died before they did. */
        boolean dueToWake = true;

        boolean held;
        boolean silent;
        boolean seenIdle;
        long packetsSent = -1;

        @Nullable
        String problem;

        Member(SharedClocks.Newcomer sandbox) {
            pod = sandbox.pod();
            guest = sandbox.guest();
            restore = sandbox.restoring();
        }
    }

    private interface Check {
        boolean test(Member member) throws IOException;
    }

    private interface Action {
        void run(Member member) throws IOException;
    }

    void add(SharedClocks.Newcomer sandbox) {
        bySandbox.put(sandbox.id(), new Member(sandbox));
    }

    boolean contains(String sandboxId) {
        return bySandbox.containsKey(sandboxId);
    }

    boolean isEmpty() {
        return bySandbox.isEmpty();
    }

    List<PodId> pods() {
        return bySandbox.values().stream().map(member -> member.pod).toList();
    }

    /** Leaves it running on its last line. */
    void remove(String sandboxId) {
        List<Member> leaving = Stream.ofNullable(bySandbox.remove(sandboxId)).toList();
        each(leaving, member -> {
            try (member.guest) {
                member.guest.hold(Duration.ZERO);
                member.guest.checkReads(false);
            }
        });
    }

    /** Notices those that have ended, and those whose restore has. */
    void refresh() {
        each(bySandbox.values(), member -> member.restoring = member.restoring && member.restore.isUnderWay());
        Map.copyOf(bySandbox).forEach((id, member) -> {
            if (member.guest.hasEnded()) {
                remove(id);
            }
        });
    }

    /** Puts all on the line, and tells whether any was not. A hold goes on. */
    boolean take(SharedLine line) {
        bySandbox.values().forEach(member -> member.problem = null);
        List<Member> behind = those(bySandbox.values(), member -> !member.guest.has(line));
        checkReads(behind, true);
        each(behind, member -> {
            member.guest.take(line);
            member.dueToWake = true;
        });
        return !behind.isEmpty();
    }

    /** From its return on, none reads a clock until {@link #resume}. Within a round, it prolongs no hold. */
    void hold() {
        List<Member> free = those(bySandbox.values(), member -> !member.held);
        checkReads(free, true);
        each(free, member -> {
            member.guest.hold(ClockOrder.LONGEST_HOLD);
            member.held = true;
        });
    }

    /** Ends a hold, and has the timers fire that are due. Between steps, the readings stay checked. */
    void resume(boolean betweenSteps) {
        each(bySandbox.values(), member -> {
            member.held = false;
            member.guest.hold(Duration.ZERO);
        });
        if (!betweenSteps) {
            each(bySandbox.values(), member -> {
                member.guest.stopWatching();
                member.guest.checkReads(member.restoring);
            });
        }
        wake(those(bySandbox.values(), member -> member.dueToWake));
        checkReads(bySandbox.values(), betweenSteps);
    }

    private void checkReads(Collection<Member> members, boolean on) {
        each(members, member -> member.guest.checkReads(on || member.restoring));
        Check isPending = member -> !member.restoring && !member.guest.hasSettled(on);
        // One that has used up the patience before is woken, and not waited for.
        Check isAwaited = member -> !member.silent && isPending.test(member);
        Deadline deadline = Deadline.after(PATIENCE);
        List<Member> pending = those(members, isPending);
        while (!pending.isEmpty() && !deadline.hasPassed()) {
            wake(pending);
            Deadline nextWake = Deadline.after(BETWEEN_WAKES);
            while (!those(pending, isAwaited).isEmpty() && !nextWake.hasPassed()) {
                Deadline.pause();
            }
            pending = those(pending, isAwaited);
        }
        each(members, member -> member.silent = isPending.test(member));
    }

    /** A sentry that is still booting refuses the call. One that does not act on it shows as silent. */
    private static void wake(List<Member> members) {
        List<SentrySocket.Call> calls = new ArrayList<>();
        for (Member member : those(members, member -> !member.restoring)) {
            try {
                calls.add(member.guest.wake());
                member.dueToWake = false;
            } catch (IOException e) {
                LOG.debug("Could not wake pod {}", member.pod.key(), e);
            }
        }
        for (SentrySocket.Call call : calls) {
            try {
                call.await();
            } catch (IOException e) {
                LOG.debug("A sandbox did not answer", e);
            }
        }
    }

    void beginRound() {
        bySandbox.values().forEach(member -> {
            member.seenIdle = false;
            member.held = false;
        });
    }

    /** Whether each has been idle at some time in this round. What wakes it after that, another has sent. */
    boolean awaitIdle(Deadline deadline) throws InterruptedIOException {
        do {
            each(
                    bySandbox.values(),
                    member -> member.seenIdle = member.seenIdle || (!member.restoring && member.guest.isIdle()));
            if (bySandbox.values().stream().allMatch(member -> member.seenIdle)) {
                return true;
            }
        } while (deadline.pauseBeforeRetry());
        return false;
    }

    /** Since the last call. */
    boolean haveSent() {
        return !those(bySandbox.values(), member -> {
                    long before = member.packetsSent;
                    member.packetsSent = member.guest.packetsSent();
                    return member.packetsSent != before;
                })
                .isEmpty();
    }

    /** Why each of those lags that does, by the name of its pod. */
    Map<String, String> lagging(SharedLine line) {
        each(
                bySandbox.values(),
                member -> member.guest
                        .aheadOf(line)
                        .ifPresent(
                                date -> member.problem = "it has run ahead to " + date.truncatedTo(ChronoUnit.SECONDS)
                                        + ", and stands until the clock is there; advance the clock, or start the pod anew"));
        Map<String, String> causes = new TreeMap<>();
        bySandbox.values().stream()
                .filter(member -> member.problem != null || member.silent)
                .forEach(member -> causes.put(member.pod.name(), Objects.requireNonNullElse(member.problem, SILENT)));
        return causes;
    }

    /** A hold lasts its time, since a vote may rest on it. The vDSO is back after that, even if no agent is. */
    void close() {
        each(bySandbox.values(), member -> {
            try (member.guest) {
                member.guest.checkReads(false);
            }
        });
        bySandbox.clear();
    }

    private static void each(Collection<Member> members, Action action) {
        for (Member member : members) {
            try {
                action.run(member);
            } catch (IOException e) {
                member.problem = Causes.shortened(Causes.of(e));
            }
        }
    }

    private static List<Member> those(Collection<Member> members, Check check) {
        List<Member> found = new ArrayList<>();
        each(members, member -> {
            if (check.test(member)) {
                found.add(member);
            }
        });
        return found;
    }
}
