package dev.sandglass.cli.process;

import dev.sandglass.client.SandglassException;
import java.util.function.IntSupplier;

/** Work that is done once: when it is asked for, or before that when a signal such as Ctrl-C ends the process. */
public final class Cleanup {
    private final Runnable work;
    private final Thread hook = new Thread(this::atExit, "sandglass-cleanup");
    private volatile boolean exiting;
    private boolean done;

    public Cleanup(Runnable work) {
        this.work = work;
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Runs the verb and then the work. After Ctrl-C the work makes the verb fail, which needs no message. */
    public int after(IntSupplier verb, int exitCodeAfterSignal) {
        try {
            return verb.getAsInt();
        } catch (SandglassException e) {
            if (exiting) {
                return exitCodeAfterSignal;
            }
            throw e;
        } finally {
            run();
        }
    }

    public void run() {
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
