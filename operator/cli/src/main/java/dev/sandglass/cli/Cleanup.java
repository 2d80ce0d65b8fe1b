package dev.sandglass.cli;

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

    boolean isExiting() {
        return exiting;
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
