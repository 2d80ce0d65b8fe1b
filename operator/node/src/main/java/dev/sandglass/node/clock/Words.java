package dev.sandglass.node.clock;

import dev.sandglass.api.clock.ClockOptions;
import dev.sandglass.api.clock.ClockRules;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.WallClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values as the control page holds them. The sentry can write there too, so each is checked before it is believed. */
final class Words {
    private static final int NO_OPTIONS = 0;
    private static final int NODE = 1;
    private static final int OFFSET = 2;
    private static final int START = 3;
    private static final int FREEZE = 1;
    private static final int CONTINUE = 2;

    private static final int NAME_SIZE = 64;

    private Words() {}

    static long of(Instant date) {
        return Duration.between(Instant.EPOCH, date).toNanos();
    }

    static Instant date(long nanos) {
        return Instant.EPOCH.plusNanos(nanos);
    }

    static Duration length(long nanos) throws IOException {
        if (nanos < 0) {
            throw damaged("a negative length of time");
        }
        return Duration.ofNanos(nanos);
    }

    static Rate rate(long millionths) throws IOException {
        if (millionths < 0 || millionths > Rate.MAX * Rate.REAL_TIME.millionths()) {
            throw damaged("an impossible rate");
        }
        return new Rate(millionths);
    }

    /** Takes eight words. */
    static void putName(ByteBuffer words, String name) {
        words.put(Arrays.copyOf(name.getBytes(StandardCharsets.US_ASCII), NAME_SIZE));
    }

    /** Empty for none. */
    static String name(ByteBuffer words) throws IOException {
        byte[] bytes = new byte[NAME_SIZE];
        words.get(bytes);
        String name = new String(bytes, StandardCharsets.US_ASCII).trim();
        if (!name.isEmpty() && !name.matches(ClockRules.NAME)) {
            throw damaged("an impossible name");
        }
        return name;
    }

    /** Takes two words, as the first release reads them. A shared clock passes for the node's there. */
    static void putOptions(ByteBuffer words, @Nullable ClockOptions options) {
        if (options == null) {
            words.putLong(NO_OPTIONS).putLong(0);
            return;
        }
        WallClock wall = options.wall();
        words.putInt(wall instanceof WallClock.Offset ? OFFSET : wall instanceof WallClock.Start ? START : NODE)
                .putInt(options.pause() == PauseMode.FREEZE ? FREEZE : CONTINUE)
                .putLong(of(wall.dateAt(Instant.EPOCH)));
    }

    static @Nullable ClockOptions options(ByteBuffer words) throws IOException {
        int kind = words.getInt();
        int pause = words.getInt();
        long nanos = words.getLong();
        if (kind == NO_OPTIONS) {
            return null;
        }
        WallClock wall = switch (kind) {
            case NODE -> new WallClock.Node();
            case OFFSET -> new WallClock.Offset(Duration.ofNanos(nanos));
            case START -> new WallClock.Start(date(nanos));
            default -> throw damaged("an unknown kind of clock");
        };
        PauseMode mode = switch (pause) {
            case FREEZE -> PauseMode.FREEZE;
            case CONTINUE -> PauseMode.CONTINUE;
            default -> throw damaged("an unknown pause mode");
        };
        return new ClockOptions(wall, mode);
    }

    static IOException damaged(String what) {
        return new IOException("the sandbox's control page holds " + what);
    }
}
