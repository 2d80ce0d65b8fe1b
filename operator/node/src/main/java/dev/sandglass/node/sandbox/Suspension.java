package dev.sandglass.node.sandbox;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Pauses and resumes one sandbox, through the launcher. {@code suspension.c} is the other side, and says why. */
public final class Suspension {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final int EXIT_HELD = 3;

    /** The sandbox is in a step that a pause or a capture must wait for. */
    public static final class HeldException extends IOException {
        public HeldException() {
            this("a container is starting or ending");
        }

        private HeldException(String step) {
            super(step);
        }
    }

    private final Host host;
    private final List<String> launcher;
    private final Path folder;

    /**
     * The pauses of a sandbox that has a plan.
     *
     * @param folder the sandbox's folder, named for its id
     */
    public Suspension(Host host, Path launcher, Path runscRoot, Path folder) {
        this.host = host;
        this.launcher = List.of(launcher.toString(), "--root", runscRoot.toString());
        this.folder = folder;
    }

    /** Whether a launcher is still among its steps, such as one of an earlier agent, or was killed there. */
    boolean isChanging() {
        return Files.exists(folder.resolve("changing"));
    }

    public boolean isPaused() {
        return Files.exists(folder.resolve("paused"));
    }

    public boolean isHalted() {
        return Files.exists(folder.resolve("halted"));
    }

    /** Whether a container is starting or ending. */
    public boolean isHeld() throws IOException {
        return FileTree.list(folder).stream()
                .anyMatch(file -> file.getFileName().toString().startsWith("hold."));
    }

    /** An agent that died in a capture leaves a halt. Only the pod's reconciler knows the state to go back to. */
    public void requireSettled() throws HeldException {
        if (isChanging() || isHalted()) {
            throw new HeldException("an earlier capture or pause has not ended");
        }
    }

    public Path folder() {
        return folder;
    }

    /** Makes new exec sessions, probes and forwarded connections wait, until the result is closed or the agent has died. */
    public Closeable holdBackCommands() throws IOException {
        FileChannel file =
                FileChannel.open(folder.resolve("capture"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            file.lock();
            return file;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Brings the sandbox, from any state, to a pause with its clock in this mode. */
    public void pause(PauseMode mode) throws IOException {
        run(mode == PauseMode.FREEZE ? "freeze" : "pause", List.of());
    }

    /**
     * Lets a paused sandbox's kernel run while the processes of these containers stay stopped, and its clock stays as it
     * is. Any other step ends the halt.
     */
    public void halt(Collection<String> containers) throws IOException {
        run("halt", containers);
    }

    public void resume() throws IOException {
        run("resume", List.of());
    }

    private void run(String verb, Collection<String> containers) throws IOException {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(List.of(verb, folder.toString()));
        command.addAll(containers);
        Host.Ending ending = host.runToItsEnd(TIMEOUT, command);
        if (ending.exitCode() == EXIT_HELD) {
            throw new HeldException();
        }
        if (ending.exitCode() != 0) {
            throw new IOException(ending.output());
        }
    }
}
