package dev.sandglass.node.clock;

import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A real sandbox on a shared clock, through its control page. */
final class FollowingGuest implements Follower {
    /** Of real time, and of the guest's if that is slower. */
    private static final Duration TOLERANCE = Duration.ofMillis(5);

    /** In a line of {@code /proc/net/dev}, after the interface's name. */
    private static final int SENT_PACKETS_COLUMN = 9;

    private final Host host;
    private final HostProcess sentry;
    private final ControlPage page;
    private final SentrySocket socket;
    private @Nullable CgroupActivity activity;

    FollowingGuest(Host host, HostProcess sentry, ControlPage page, SentrySocket socket) {
        this.host = host;
        this.sentry = sentry;
        this.page = page;
        this.socket = socket;
    }

    @Override
    public boolean hasEnded() {
        return !sentry.alive();
    }

    @Override
    public boolean has(SharedLine line) throws IOException {
        HookRequest last = page.published();
        return last.equals(last.on(line));
    }

    @Override
    public void take(SharedLine line) throws IOException {
        HookRequest next = page.published().on(line);
        if (next.skipped().compareTo(ClockSteering.MOST_SKIPPED) > 0) {
            throw new IOException("it would skip more than 250 years in all; start it anew");
        }
        page.publish(next);
    }

    @Override
    public void checkReads(boolean on) throws IOException {
        page.checkReads(on);
    }

    @Override
    public boolean hasSettled(boolean checked) throws IOException {
        ControlPage.Reads reads = page.reads();
        return checked ? reads.checked() : !reads.checked() && reads.hasAppliedAll();
    }

    @Override
    public void hold(Duration atMost) throws IOException {
        page.hold(atMost);
    }

    @Override
    public SentrySocket.Call wake() throws IOException {
        page.kick();
        return socket.wake();
    }

    @Override
    public Optional<Instant> aheadOf(SharedLine line) throws IOException {
        ControlPage.Reads reads = page.reads();
        Instant due = line.base()
                .plus(line.advanced())
                .dateAt(Instant.now().plus(TOLERANCE))
                .plus(TOLERANCE);
        return Optional.of(reads.shownDate()).filter(shown -> reads.hasAppliedAll() && shown.isAfter(due));
    }

    /** A reader that has yet to notice the end of a hold sleeps, but has work to do. */
    @Override
    public boolean isIdle() throws IOException {
        if (activity == null) {
            activity = new CgroupActivity(host, sentry);
        }
        return !page.reads().anyHeld() && activity.isIdle() && !page.reads().anyHeld();
    }

    /** The sentry is in the pod's network namespace, and sends through its interfaces. */
    @Override
    public long packetsSent() throws IOException {
        return Files.readAllLines(sentry.file("net/dev")).stream()
                .map(line -> line.strip().split(":\\s*", 2))
                .filter(parts -> parts.length == 2 && !parts[0].equals("lo"))
                .mapToLong(parts -> Long.parseLong(parts[1].split("\\s+", -1)[SENT_PACKETS_COLUMN]))
                .sum();
    }

    @Override
    public void stopWatching() throws IOException {
        CgroupActivity open = activity;
        activity = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() throws IOException {
        try (page;
                socket) {
            stopWatching();
        }
    }
}
