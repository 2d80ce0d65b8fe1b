package dev.sandglass.node.clock;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The control page in a sentry's memory: the one record of its clock. The sentry can write there too, so everything
 * read is checked before it is believed.
 */
final class ControlPage implements Closeable {
    private static final int NO_OPTIONS = 0;
    private static final int NODE = 1;
    private static final int OFFSET = 2;
    private static final int START = 3;
    private static final int FREEZE = 1;
    private static final int CONTINUE = 2;

    private final FileChannel memory;
    private final long address;

    ControlPage(Path memory, long address) throws IOException {
        this.memory = FileChannel.open(memory, StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.address = address;
    }

    boolean isWaiting() throws IOException {
        return read().getLong(ControlLayout.STATE) == ControlLayout.WAITING;
    }

    /** Records the options and lets the waiting sentry go on. Its first setting is in the first slot. */
    void arm(@Nullable ClockOptions options, Duration offset) throws IOException {
        write(ControlLayout.OPTIONS, encode(options));
        write(ControlLayout.SETTINGS, buffer(Long.BYTES).putLong(offset.toNanos()));
        write(ControlLayout.STATE, buffer(Long.BYTES).putLong(ControlLayout.ARMED));
    }

    void expectRestore(Instant savedAt) throws IOException {
        long nanos = Duration.between(Instant.EPOCH, savedAt).toNanos();
        write(ControlLayout.SAVED_AT, buffer(Long.BYTES).putLong(nanos));
    }

    ClockSetting setting() throws IOException {
        ByteBuffer page = readArmed();
        page.position(
                ControlLayout.SETTINGS + ControlLayout.SETTING_SIZE * (page.getInt(ControlLayout.GENERATION) & 1));
        Duration offset = Duration.ofNanos(page.getLong());
        // Only a thaw changes the monotonic clock's offset.
        Duration frozenTotal = Duration.ofNanos(page.getLong()).negated();
        long frozenSince = page.getLong();
        if (frozenTotal.isNegative()) {
            throw damaged("a monotonic clock ahead of the node's");
        }
        return new ClockSetting(offset, frozenTotal, frozenSince == 0 ? null : Instant.EPOCH.plusNanos(frozenSince));
    }

    Optional<ClockOptions> options() throws IOException {
        ByteBuffer page = readArmed().position(ControlLayout.OPTIONS);
        int kind = page.getInt();
        int pause = page.getInt();
        long nanos = page.getLong();
        if (kind == NO_OPTIONS) {
            return Optional.empty();
        }
        WallClock wall = switch (kind) {
            case NODE -> new WallClock.Node();
            case OFFSET -> new WallClock.Offset(Duration.ofNanos(nanos));
            case START -> new WallClock.Start(Instant.EPOCH.plusNanos(nanos));
            default -> throw damaged("an unknown kind of clock");
        };
        PauseMode mode = switch (pause) {
            case FREEZE -> PauseMode.FREEZE;
            case CONTINUE -> PauseMode.CONTINUE;
            default -> throw damaged("an unknown pause mode");
        };
        return Optional.of(new ClockOptions(wall, mode));
    }

    private static ByteBuffer encode(@Nullable ClockOptions options) {
        ByteBuffer record = buffer(ControlLayout.OPTIONS_SIZE);
        if (options == null) {
            return record.putInt(NO_OPTIONS);
        }
        int pause = options.pause() == PauseMode.FREEZE ? FREEZE : CONTINUE;
        if (options.wall() instanceof WallClock.Offset offset) {
            return record.putInt(OFFSET).putInt(pause).putLong(offset.fromNode().toNanos());
        }
        if (options.wall() instanceof WallClock.Start start) {
            return record.putInt(START)
                    .putInt(pause)
                    .putLong(Duration.between(Instant.EPOCH, start.at()).toNanos());
        }
        return record.putInt(NODE).putInt(pause);
    }

    private ByteBuffer readArmed() throws IOException {
        ByteBuffer page = read();
        if (page.getLong(ControlLayout.STATE) != ControlLayout.ARMED) {
            throw damaged("no setting");
        }
        return page;
    }

    private ByteBuffer read() throws IOException {
        ByteBuffer page = buffer(ControlLayout.SIZE);
        if (memory.read(page, address) != ControlLayout.SIZE) {
            throw new EOFException("the sandbox has ended");
        }
        return page;
    }

    private void write(int offset, ByteBuffer bytes) throws IOException {
        if (memory.write(bytes.clear(), address + offset) != bytes.capacity()) {
            throw new EOFException("the sandbox has ended");
        }
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static IOException damaged(String what) {
        return new IOException("the sandbox's control page holds " + what);
    }

    @Override
    public void close() throws IOException {
        memory.close();
    }
}
