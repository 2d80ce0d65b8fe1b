package dev.sandglass.node.clock;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.node.host.HostClock;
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

    /** Whether the guest's vDSO has left its fast path since the freeze. */
    boolean calibrationHasFailed() throws IOException {
        return read().getInt(ControlLayout.CALIBRATION) == ControlLayout.BOTH_SPOILED;
    }

    /** Records the options and lets the waiting sentry go on with its first setting. */
    void arm(@Nullable ClockOptions options, ClockSetting setting) throws IOException {
        write(ControlLayout.OPTIONS, encode(options));
        publish(setting);
        write(ControlLayout.STATE, buffer(Long.BYTES).putLong(ControlLayout.ARMED));
    }

    /** Replaces the setting in one step, whenever the agent may die. */
    void publish(ClockSetting setting) throws IOException {
        int generation = read().getInt(ControlLayout.GENERATION) + 1;
        ByteBuffer slot = buffer(ControlLayout.SETTING_SIZE)
                .putLong(setting.realtimeOffset())
                .putLong(setting.monotonicOffset());
        HostClock.Moment frozenAt = setting.frozenAt();
        if (frozenAt != null) {
            slot.putLong(frozenAt.clocks().realtime())
                    .putLong(frozenAt.clocks().monotonic())
                    .putLong(frozenAt.tsc());
        }
        write(slotOf(generation), slot);
        write(ControlLayout.GENERATION, buffer(Integer.BYTES).putInt(generation));
    }

    ClockSetting setting() throws IOException {
        ByteBuffer page = readArmed();
        page.position(slotOf(page.getInt(ControlLayout.GENERATION)));
        long realtimeOffset = page.getLong();
        long monotonicOffset = page.getLong();
        var frozenAt = new HostClock.Moment(new HostClock.Reading(page.getLong(), page.getLong()), page.getLong());
        if (monotonicOffset > 0) {
            throw damaged("a monotonic clock ahead of the node's");
        }
        return new ClockSetting(realtimeOffset, monotonicOffset, frozenAt.tsc() == 0 ? null : frozenAt);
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

    private static int slotOf(int generation) {
        return ControlLayout.SETTINGS + ControlLayout.SETTING_SIZE * (generation & 1);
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
