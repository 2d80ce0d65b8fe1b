package dev.sandglass.node.clock;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A sandbox on a shared clock. No method waits for it, so that one thread can serve many. */
public interface Follower extends Closeable {
    boolean hasEnded();

    /** Whether it has been given that line. */
    boolean has(SharedLine line) throws IOException;

    /** While its readings are checked, each from now on is on that line. */
    void take(SharedLine line) throws IOException;

    /** Asks for each reading of a clock to be checked, at the price of a system call. It acts when the sandbox wakes. */
    void checkReads(boolean on) throws IOException;

    /** Whether its readings are checked, or else whether it has gone back to plain ones on its latest line. */
    boolean hasSettled(boolean checked) throws IOException;

    /** Makes checked readings wait, for that long at most. Zero lets them go on. */
    void hold(Duration atMost) throws IOException;

    /** Makes it look at what it has been asked, and at its timers. */
    SentrySocket.Call wake() throws IOException;

    /** The date that it has shown, if that is too far ahead of the line. It stands there. */
    Optional<Instant> aheadOf(SharedLine line) throws IOException;

    boolean isIdle() throws IOException;

    /** Ever, to anything but itself. */
    long packetsSent() throws IOException;

    /** Frees what {@link #isIdle} has opened. */
    void stopWatching() throws IOException;
}
