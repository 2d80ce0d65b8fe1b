package dev.sandglass.node.engine;

import dev.sandglass.node.clock.ControlLayout;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Finds in a sentry what {@code hook.c} stands in for, and what it needs to know. That file says why. */
final class TimelineHook {
    private static final String KERNEL = "gvisor.dev/gvisor/pkg/sentry/kernel.";
    private static final String NANOSLEEP = "gvisor.dev/gvisor/pkg/sentry/syscalls/linux.ClockNanosleep";

    /** The first three bytes of {@code mov rax, [rip + distance]}, as a number. */
    private static final int LOAD_INTO_RAX = 0x058b48;

    private static final int LOAD_SIZE = 7;
    private static final int LOAD_WITHIN = 32;

    private TimelineHook() {}

    static HookLinks linksIn(ElfProgram program) throws UnsupportedEngineException {
        GoFunctions functions = new GoFunctions(program);
        GoFunctions.Code source = HookLinks.clockSource(program, functions);
        Map<Long, Integer> jumps = new HashMap<>();
        jumps.put(source.start(), 0);
        jumps.put(
                functions.compiled(HookLinks.TIME + "(*CalibratedClock).Update").start(), 64);
        jumps.put(
                functions.compiled(KERNEL + "(*timekeeperClock).WallTimeUntil").start(), 128);
        jumps.put(functions.compiled(KERNEL + "(*Task).StartTime").start(), 320);

        GoData data = new GoData(program);
        long nanosleep = functions.compiled(NANOSLEEP).start();
        long now = functions.compiled(KERNEL + "(*timekeeperClock).Now").start();
        Map<Long, Integer> pointers = new HashMap<>();
        data.pointersTo(nanosleep, "ClockNanosleep").forEach(offset -> pointers.put(offset, 192));
        data.pointersTo(now, "timekeeperClock.Now").forEach(offset -> pointers.put(offset, 256));

        GoFunctions.Code taskStart = functions.compiled(KERNEL + "(*Task).Start");
        GoFunctions.Code endRestore =
                functions.compiledIfPresent(KERNEL + "(*Timekeeper).endRestore").orElse(new GoFunctions.Code(0, 0));
        Map<Integer, Long> control = new HashMap<>();
        HookLinks.put(control, ControlLayout.PAUSE_COUNT, ControlLayout.ALWAYS_SAFE_TO_THAW);
        HookLinks.put(control, ControlLayout.VERSION, ControlLayout.TIMELINE_VERSION);
        HookLinks.put(
                control,
                ControlLayout.SENTRY,
                runtimeClock(program, source),
                nanosleep,
                now,
                data.offsetOfField("bootTime", "monotonicOffset"),
                data.offsetOfField("startTime", "robustList"),
                taskStart.start(),
                taskStart.end(),
                endRestore.start(),
                endRestore.end(),
                functions.compiledIfPresent(KERNEL + "(*Timekeeper).addRef").isPresent() ? 1 : 0);
        return new HookLinks(jumps, pointers, control);
    }

    /** The address of {@code runtime.vdsoClockgettimeSym}, which the clock source loads among its first instructions. */
    private static long runtimeClock(ElfProgram program, GoFunctions.Code source) throws UnsupportedEngineException {
        ByteBuffer code = program.part(program.offsetOf(source.start(), LOAD_WITHIN), LOAD_WITHIN);
        for (int at = 0; at + LOAD_SIZE <= LOAD_WITHIN; at++) {
            if ((code.getInt(at) & 0xffffff) == LOAD_INTO_RAX) {
                return source.start() + at + LOAD_SIZE + code.getInt(at + LOAD_SIZE - Integer.BYTES);
            }
        }
        throw new UnsupportedEngineException("it is a release that reads the host's clock in another way");
    }
}
