package dev.sandglass.client;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.internal.ClockOperations;
import dev.sandglass.client.internal.Forks;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.Waiter;
import dev.sandglass.client.internal.draft.SandboxDraft;
import dev.sandglass.client.internal.guest.FileCopies;
import dev.sandglass.client.internal.guest.Guest;
import dev.sandglass.client.internal.guest.GuestText;
import dev.sandglass.client.internal.guest.LogReader;
import dev.sandglass.client.internal.guest.OutputBuffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One sandbox, and never a later one of the same name. Threads may share it. */
public final class SandboxHandle implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(SandboxHandle.class);

    /** About what it takes to read a sandbox and start a command, so a state this old is as good as a new one. */
    private static final Duration FRESH = Duration.ofMillis(20);

    private final Waiter waiter;
    private final SandboxOperations sandboxes;
    private final TemporaryResources temporaries;
    private final Resource sandbox;
    private final boolean owned;
    private final long createdAt = System.nanoTime();
    private final AtomicBoolean unused = new AtomicBoolean(true);

    SandboxHandle(Waiter waiter, TemporaryResources temporaries, Resource sandbox, boolean owned) {
        this.waiter = waiter;
        this.sandboxes = new SandboxOperations(waiter);
        this.temporaries = temporaries;
        this.sandbox = sandbox;
        this.owned = owned;
    }

    public String name() {
        return sandbox.name();
    }

    public Phase phase() {
        return current().phase();
    }

    /** The guest's clock, to read, set, advance or speed up. One that follows a shared clock can only be read here. */
    public ClockHandle clock() {
        return new ClockHandle(new ClockOperations(waiter), this::current);
    }

    /** The same as {@link ClockHandle#now}. While the guest is frozen, it is the time at which it stands. */
    public Instant guestTime() {
        return clock().now();
    }

    /** Runs a program with its arguments, and waits for its end. An exit code other than 0 is no exception. */
    public ExecResult exec(String... command) {
        return exec(Exec.of(command));
    }

    /**
     * Runs a command with a timeout, streams or a container.
     *
     * @throws UncheckedIOException if one of its streams fails
     */
    public ExecResult exec(Exec command) {
        OutputBuffer stdout = new OutputBuffer();
        OutputBuffer stderr = new OutputBuffer();
        waiter.cluster().commands().sessions().askAhead(sandbox);
        int exitCode = guest().run(command.toInvocation(stdout, stderr));
        return new ExecResult(exitCode, stdout.text(), stderr.text());
    }

    /**
     * Copies a file or a folder to this path in the guest, with any missing parents. The copies are dated by the guest's
     * clock. The guest needs {@code sh}, {@code mkdir}, {@code cat} and {@code chmod}, and {@code tar} for a folder.
     *
     * @throws IOException if the source cannot be read, or has a name that is not text in this JVM's locale
     */
    public void upload(Path source, String target) throws IOException {
        String path = guestPath(target);
        copies().upload(source, path);
    }

    /**
     * Copies a file or a folder of the guest to this path, with any missing parents. A file replaces the target; a folder
     * needs a new or empty one. Nothing is written outside the target, and links that may lead out of it are left out.
     *
     * @throws IOException if the target cannot be written, or the guest has sent a name that is outside it or no UTF-8
     */
    public void download(String source, Path target) throws IOException {
        String path = guestPath(source);
        copies().download(path, target);
    }

    /** What the default container's main command has printed so far, up to 16 MiB, read as UTF-8. */
    public String logs() {
        OutputBuffer text = new OutputBuffer();
        logs(Logs.to(text));
        return text.text();
    }

    /**
     * Writes logs to a stream. A sandbox has them for as long as it has its pod, also when it is paused or has completed.
     *
     * @throws UncheckedIOException if the stream fails
     */
    public void logs(Logs logs) {
        new LogReader(waiter, logs.query).copy(current(), logs.target);
    }

    /**
     * Starts so many copies of this sandbox, memory included, from one capture. They have the node's time.
     *
     * @throws IllegalArgumentException outside 1 to 1000
     * @see #fork(List)
     */
    public List<SandboxHandle> fork(int count) {
        int valid = ClockHandle.checked(() -> Forks.checkedCount("the number of forks", count));
        return fork(Collections.nCopies(valid, SandboxRequest.fromSandbox(name())));
    }

    /**
     * Starts a copy for each request from one capture, and returns them in that order once all are ready. After a
     * failure there is none. Each lasts until its handle or the client is closed, whatever becomes of this sandbox.
     *
     * @throws IllegalArgumentException unless each request is {@link SandboxRequest#fromSandbox} with this sandbox's name
     */
    public List<SandboxHandle> fork(List<SandboxRequest> requests) {
        List<SandboxDraft> drafts =
                requests.stream().map(SandboxRequest::toDraft).toList();
        return ClockHandle.checked(() -> new Forks(temporaries).create(current(), drafts)).stream()
                .map(fork -> new SandboxHandle(waiter, temporaries, fork, true).seenEarlier())
                .toList();
    }

    /** Suspends the guest in memory. Its time stands still if its clock freezes. */
    public void pause() {
        sandboxes.pause(current());
    }

    public void resume() {
        sandboxes.resume(current());
    }

    /** Saves the guest's files, or its memory too, or nothing, and releases its pod. */
    public void stop(SaveOnStop save) {
        Objects.requireNonNull(save, "save");
        sandboxes.stop(current(), save);
    }

    /** Starts a stopped sandbox from what it has saved, and applies its clock anew unless that continues. */
    public void start() {
        sandboxes.start(current());
    }

    /** Captures a snapshot under a new name. Unless it is kept, it lasts until its handle or the client is closed. */
    public SnapshotHandle snapshot(SnapshotType type) {
        return new SnapshotHandle(temporaries, temporaries.snapshot(current(), null, type));
    }

    /** As {@link #snapshot(SnapshotType)}, under this name. */
    public SnapshotHandle snapshot(SnapshotType type, String name) {
        return new SnapshotHandle(
                temporaries, temporaries.snapshot(current(), Objects.requireNonNull(name, "name"), type));
    }

    /** Deletes the sandbox, unless this handle was only attached to it. It does not wait for the pod to go. */
    @Override
    public void close() {
        unused.set(false);
        waiter.cluster().commands().sessions().close(sandbox);
        if (owned) {
            temporaries.delete(sandbox);
        }
    }

    @Override
    public String toString() {
        return sandbox.toString();
    }

    private SandboxHandle seenEarlier() {
        unused.set(false);
        return this;
    }

    private Resource current() {
        unused.set(false);
        return waiter.settled(sandbox);
    }

    private static String guestPath(String path) {
        return ClockHandle.checked(() -> GuestText.checked("the path", path));
    }

    private FileCopies copies() {
        return new FileCopies(guest(), null, waiter.timeout(), warning -> log.warn("{}: {}", sandbox, warning));
    }

    private Guest guest() {
        boolean isFresh = unused.getAndSet(false) && System.nanoTime() - createdAt < FRESH.toNanos();
        Resource latest = isFresh ? sandbox : waiter.cluster().refresh(sandbox);
        return new Guest(waiter.cluster(), sandboxes.awaitRunning(latest));
    }
}
