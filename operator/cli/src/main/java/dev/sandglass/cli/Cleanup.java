package dev.sandglass.cli;

import dev.sandglass.client.SandglassException;
import java.util.function.IntSupplier;

/** Work that is done once: when it is asked for, or before that when a signal such as Ctrl-C ends the process. */
final class Cleanup {
    private final Runnable work;
    private final Thread hook = new Thread(this::atExit, "sandglass-cleanup");
    private volatile boolean exiting;
    private boolean done;

    Cleanup(Runnable work) {
        this.work = work;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Returns a guest command's exit code. After Ctrl-C the work pulls the command away, which needs no message. */
    int after(IntSupplier command) {
        try {
            return command.getAsInt();
        } catch (SandglassException e) {
            if (exiting) {
                return GuestVerb.OWN_FAILURE;
            }
            throw e;
        } finally {
            run();
        }
    }

    void run() {
        once();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The process is ending, and the hook with it.
        }
    }

    private void atExit() {
        exiting = true;
        once();
    }

    private synchronized void once() {
        if (!done) {
            done = true;
            work.run();
        }
    }
}
