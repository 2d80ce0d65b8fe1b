package dev.sandglass.node.engine;

import dev.sandglass.node.clock.ControlLayout;
import java.util.HashMap;
import java.util.Map;

/**
 * How a hook is tied into one build of the sentry.
 *
 * @param jumps for the address of each function that the hook stands in for, its entry
 * @param pointers the same for the file offset of each pointer to a function that the hook comes before
 * @param control the words to put into the control page, by offset
 */
record HookLinks(Map<Long, Integer> jumps, Map<Long, Integer> pointers, Map<Integer, Long> control) {
    static final byte JUMP = (byte) 0xe9;
    static final String TIME = "gvisor.dev/gvisor/pkg/sentry/time.";

    /** For the hook that the memory snapshots of the first release need. */
    static HookLinks ofFirstRelease(ElfProgram program) throws UnsupportedEngineException {
        GoFunctions functions = new GoFunctions(program);
        Map<Long, Integer> jumps = new HashMap<>();
        jumps.put(clockSource(program, functions).start(), 0);
        jumps.put(functions.assembly(TIME + "Rdtsc").start(), 64);
        GoFunctions.Code sampler = functions.compiled(TIME + "(*sampler).lowOverheadSample");
        GoFunctions.Code getTime = functions.compiled(TIME + "(*CalibratedClock).GetTime");
        Map<Integer, Long> control = new HashMap<>();
        put(control, ControlLayout.CALLERS, sampler.start(), sampler.end(), getTime.start(), getTime.end());
        return new HookLinks(jumps, Map.of(), control);
    }

    /** The function by which a stock sentry reads the host's clocks. */
    static GoFunctions.Code clockSource(ElfProgram program, GoFunctions functions) throws UnsupportedEngineException {
        GoFunctions.Code code = functions.assembly(TIME + "vdsoClockGettime");
        if (program.part(program.offsetOf(code.start(), 1), 1).get() == JUMP) {
            throw new UnsupportedEngineException("its clock has been redirected already; use a stock runsc");
        }
        return code;
    }

    static void put(Map<Integer, Long> control, int offset, long... words) {
        for (int i = 0; i < words.length; i++) {
            control.put(offset + i * Long.BYTES, words[i]);
        }
    }
}
