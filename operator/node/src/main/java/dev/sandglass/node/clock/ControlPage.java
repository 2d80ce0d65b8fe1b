package dev.sandglass.node.clock;

import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.node.process.Deadline;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;

/** The control page in a sentry's memory: the one record of its clock. {@code control.h} says who writes what. */
final class ControlPage implements Closeable {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** The Go runtime's timers are due after this, since the hook lets none wait longer. */
    private static final long KICK_SECONDS = 2;

    private final FileChannel memory;
    private final long address;

    ControlPage(Path memory, long address) throws IOException {
        this.memory = FileChannel.open(memory, StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.address = address;
    }

    boolean isWaiting() throws IOException {
        return read().getLong(ControlLayout.STATE) == ControlLayout.WAITING;
    }

    /** False for the first release's hook, which knows only an offset and freezes. */
    boolean takesRequests() throws IOException {
        long version = read().getLong(ControlLayout.VERSION);
        if (version != 0 && version != ControlLayout.TIMELINE_VERSION) {
            throw Words.damaged("the version " + version + ", which this agent does not know");
        }
        return version != 0;
    }

    /**
     * Lets the waiting sentry go on. Every version gets what the first release reads, for the sake of a rollback.
     *
     * @param frozen whether the clock stands until the launcher thaws it
     */
    void arm(HookRequest request, Instant now, boolean frozen) throws IOException {
        ByteBuffer options = buffer(2 * Long.BYTES);
        Words.putOptions(options, request.notes().effectiveOptions().orElse(null));
        write(ControlLayout.OPTIONS, options);
        Duration offset = Duration.between(now, request.dateAt(now));
        ByteBuffer pause =
                buffer(ControlLayout.PAUSE_SIZE).putLong(offset.toNanos()).putLong(0);
        if (takesRequests()) {
            publish(request);
            if (frozen) {
                pause.putLong(Words.of(now)).putLong(System.nanoTime()).putLong(1);
            }
        }
        write(ControlLayout.PAUSES, pause);
        write(ControlLayout.STATE, ControlLayout.ARMED);
    }

    void expectRestore(Instant savedAt, Duration shift) throws IOException {
        write(ControlLayout.SAVED_AT, Words.of(savedAt));
        if (takesRequests()) {
            write(ControlLayout.RESTORED_SHIFT, shift.toNanos());
        }
    }

    boolean expectsRestore() throws IOException {
        return read().getLong(ControlLayout.SAVED_AT) != 0;
    }

    /** Takes effect in one step, at the sentry's next update. Until then {@link #request} may give any that was published. */
    void publish(HookRequest request) throws IOException {
        long count = read().getLong(ControlLayout.REQUEST_COUNT) + 1;
        ByteBuffer slot = buffer(ControlLayout.REQUEST_SIZE);
        request.writeTo(slot);
        write(slotOf(count), slot);
        write(ControlLayout.REQUEST_COUNT, count);
    }

    boolean hasAppliedAll() throws IOException {
        ByteBuffer page = readSteady();
        return page.getLong(ControlLayout.REQUEST_COUNT) == page.getLong(ControlLayout.REQUESTS_APPLIED);
    }

    void kick() throws IOException {
        write(ControlLayout.AGENT_KICKS, read().getLong(ControlLayout.AGENT_KICKS) + KICK_SECONDS);
    }

    /** The one in force. A sandbox that the first release's agent has armed has only its options. */
    HookRequest request() throws IOException {
        return request(readSteady(), ControlLayout.REQUESTS_APPLIED);
    }

    /** The latest, applied or not. */
    HookRequest published() throws IOException {
        return request(read(), ControlLayout.REQUEST_COUNT);
    }

    private static HookRequest request(ByteBuffer page, int counter) throws IOException {
        long count = page.getLong(counter);
        return count == 0
                ? HookRequest.none(Words.options(page.position(ControlLayout.OPTIONS)))
                : HookRequest.readFrom(page.position(slotOf(count)));
    }

    void checkReads(boolean on) throws IOException {
        write(ControlLayout.CHECKS_READS, on ? 1 : 0);
    }

    /** Zero ends a hold. */
    void hold(Duration atMost) throws IOException {
        write(ControlLayout.HELD_UNTIL, atMost.isZero() ? 0 : System.nanoTime() + atMost.toNanos());
    }

    /**
     * What the hook makes of a shared clock's requests. Each field is read by itself, so it takes no waiting.
     *
     * @param shownDate the date at the hook's latest update
     */
    record Reads(boolean checked, boolean anyHeld, boolean hasAppliedAll, Instant shownDate) {}

    Reads reads() throws IOException {
        ByteBuffer page = read();
        return new Reads(
                page.getLong(ControlLayout.VDSO_IS_OFF) != 0,
                page.getLong(ControlLayout.HELD_READERS) != 0,
                page.getLong(ControlLayout.REQUEST_COUNT) == page.getLong(ControlLayout.REQUESTS_APPLIED)
                        && page.getLong(ControlLayout.SEQUENCE) % 2 == 0,
                Words.date(page.getLong(ControlLayout.SHOWN_DATE)));
    }

    ClockState state() throws IOException {
        ByteBuffer page = readSteady();
        if (!takesRequests()) {
            return stateOfFirstRelease(page);
        }
        LongBuffer line = page.position(ControlLayout.TIMELINE).asLongBuffer();
        return new ClockState(
                new Timeline(Words.date(line.get(0)), Words.date(line.get(2)), Words.rate(line.get(4))),
                line.get(5) != 0,
                Words.length(line.get(7)),
                Duration.ofNanos(page.getLong(ControlLayout.SHIFT))
                        .plusNanos(page.getLong(ControlLayout.RESTORED_SHIFT)));
    }

    private static ClockState stateOfFirstRelease(ByteBuffer page) throws IOException {
        page.position(ControlLayout.PAUSES + ControlLayout.PAUSE_SIZE * (page.getInt(ControlLayout.PAUSE_COUNT) & 1));
        long offset = page.getLong();
        // Only a thaw changes the monotonic clock's offset.
        Duration frozenTotal = Words.length(-page.getLong());
        long frozenSince = page.getLong();
        boolean frozen = frozenSince != 0;
        Instant at = frozen ? Words.date(frozenSince) : Instant.now();
        Timeline line = new Timeline(at, at.plusNanos(offset), frozen ? Rate.STANDING : Rate.REAL_TIME);
        return new ClockState(line, frozen, frozenTotal, Duration.ZERO);
    }

    private static int slotOf(long count) {
        return ControlLayout.REQUESTS + ControlLayout.REQUEST_SIZE * (int) (count & 1);
    }

    /** As it is between two of the hook's updates. The first of those is under way until just after the arming. */
    private ByteBuffer readSteady() throws IOException {
        Deadline deadline = Deadline.after(PATIENCE);
        do {
            ByteBuffer page = read();
            if (page.getLong(ControlLayout.STATE) != ControlLayout.ARMED) {
                throw Words.damaged("no setting");
            }
            long sequence = page.getLong(ControlLayout.SEQUENCE);
            if (sequence % 2 == 0 && sequence == read().getLong(ControlLayout.SEQUENCE)) {
                return page;
            }
        } while (deadline.pauseBeforeRetry());
        throw Words.damaged("an update that does not end");
    }

    private ByteBuffer read() throws IOException {
        ByteBuffer page = buffer(ControlLayout.SIZE);
        if (memory.read(page, address) != ControlLayout.SIZE) {
            throw new EOFException("the sandbox has ended");
        }
        return page;
    }

    private void write(int offset, long word) throws IOException {
        write(offset, buffer(Long.BYTES).putLong(word));
    }

    private void write(int offset, ByteBuffer bytes) throws IOException {
        if (memory.write(bytes.clear(), address + offset) != bytes.capacity()) {
            throw new EOFException("the sandbox has ended");
        }
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void close() throws IOException {
        memory.close();
    }
}
