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
    private static final int FIRST_BYTES = 32;

    /** {@code cmp rsp, [r14 + 16]}, and then a short or a long {@code jbe}. */
    private static final int COMPARE_STACK = 0x10663b49;

    private static final byte SHORT_BRANCH = 0x76;
    private static final short LONG_BRANCH = (short) 0x860f;

    /** Where a function goes on after its first check: if it has enough stack, and if not. */
    private record StackCheck(long body, long grow) {}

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
        long now = functions.compiled(KERNEL + "(*timekeeperClock).Now").start();
        jumps.put(now, 256);
        StackCheck nowsCheck = stackCheckAt(now, program);
        jumps.put(functions.compiled(KERNEL + "(*Task).StartTime").start(), 384);

        GoData data = new GoData(program);
        long nanosleep = functions.compiled(NANOSLEEP).start();

        Map<Long, Integer> pointers = new HashMap<>();
        data.pointersTo(nanosleep, "ClockNanosleep").forEach(offset -> pointers.put(offset, 192));

        GoFunctions.Code newTask = functions.compiled(KERNEL + "(*TaskSet).newTask");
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
                nowsCheck.body,
                nowsCheck.grow,
                data.offsetOfField("bootTime", "monotonicOffset"),
                data.offsetOfField("startTime", "robustList"),
                newTask.start(),
                newTask.end(),
                endRestore.start(),
                endRestore.end(),
                functions.compiledIfPresent(KERNEL + "(*Timekeeper).addRef").isPresent() ? 1 : 0);
        return new HookLinks(jumps, pointers, control);
    }

    /** The address of {@code runtime.vdsoClockgettimeSym}, which the clock source loads among its first instructions. */
    private static long runtimeClock(ElfProgram program, GoFunctions.Code source) throws UnsupportedEngineException {
        ByteBuffer code = program.part(program.offsetOf(source.start(), FIRST_BYTES), FIRST_BYTES);
        for (int at = 0; at + LOAD_SIZE <= FIRST_BYTES; at++) {
            if ((code.getInt(at) & 0xffffff) == LOAD_INTO_RAX) {
                return source.start() + at + LOAD_SIZE + code.getInt(at + LOAD_SIZE - Integer.BYTES);
            }
        }
        throw new UnsupportedEngineException("it is a release that reads the host's clock in another way");
    }

    private static StackCheck stackCheckAt(long function, ElfProgram program) throws UnsupportedEngineException {
        ByteBuffer code = program.part(program.offsetOf(function, FIRST_BYTES), FIRST_BYTES);
        boolean isShort = code.get(Integer.BYTES) == SHORT_BRANCH;
        if (code.getInt() != COMPARE_STACK || !(isShort || code.getShort(Integer.BYTES) == LONG_BRANCH)) {
            throw new UnsupportedEngineException("its compiler begins a function in an unknown way");
        }
        code.position(code.position() + (isShort ? Byte.BYTES : Short.BYTES));
        int distance = isShort ? code.get() : code.getInt();
        return new StackCheck(function + code.position(), function + code.position() + distance);
    }
}
