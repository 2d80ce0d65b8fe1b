package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.engine.Runsc;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.HostProcess;
import dev.sandglass.node.process.NativePrograms;
import dev.sandglass.node.snapshot.data.CaptureGuard;
import dev.sandglass.node.snapshot.store.StagedSnapshot;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs {@code runsc checkpoint}, and calls it off when it is too large or takes too long. */
public final class CheckpointWriter {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration TIMEOUT = Duration.ofHours(1);
    private static final Duration HELPER_TIMEOUT = Duration.ofSeconds(30);

    /** What a core of a small and busy virtual machine does. */
    private static final double SCANNED_BYTES_PER_SECOND = 512 << 20;

    /** The exit codes of {@code sandglass-host spoil} that another try would not change: done, and a kernel too old. */
    private static final Set<Integer> FINAL_SPOIL_CODES = Set.of(0, 3);

    private final Host host;
    private final NativePrograms programs;

    public CheckpointWriter(Host host, NativePrograms programs) {
        this.host = host;
        this.programs = programs;
    }

    /** How long a checkpoint may go on after it is called off: gVisor scans all the pages, whether or not it can write. */
    public Duration timeToCallOff(Pod pod, HostProcess sentry) throws IOException {
        List<String> weigh = List.of(programs.host().toString(), "weigh", Long.toString(sentry.pid()));
        double seconds = Long.parseLong(host.run(HELPER_TIMEOUT, weigh)) / SCANNED_BYTES_PER_SECOND / coresOf(pod);
        return Duration.ofMillis(Math.round(seconds * 1000));
    }

    // The scan uses one core at most.
    private static double coresOf(Pod pod) {
        double cores = pod.getSpec().getContainers().stream()
                .mapToDouble(container -> cpuLimitIn(container.getResources()))
                .sum();
        return Math.min(cores, cpuLimitIn(pod.getSpec().getResources()));
    }

    private static double cpuLimitIn(@Nullable ResourceRequirements resources) {
        return Optional.ofNullable(resources)
                .map(found -> found.getLimits().get("cpu"))
                .map(cpu -> Math.min(1, cpu.getNumericalAmount().doubleValue()))
                .filter(cores -> cores > 0)
                .orElse(1.0);
    }

    /** Returns or fails only once the guest runs again. */
    public void write(Runsc runsc, StagedSnapshot staged, CaptureGuard guard) throws IOException {
        guard.check();
        Deadline deadline = Deadline.after(TIMEOUT);
        try (Host.Running running =
                runsc.start("checkpoint", "--leave-running", "--compression=none", "--image-path=" + staged.folder())) {
            try {
                while (!running.endsWithin(POLL) && !deadline.hasPassed()) {
                    guard.check();
                    if (staged.room() < 0) {
                        throw staged.tooLarge();
                    }
                }
            } catch (InterruptedIOException stopping) {
                throw stopping;
            } catch (IOException cause) {
                callOff(running, staged.folder(), deadline);
                throw cause;
            }
            running.output(Duration.ZERO);
        } catch (IOException e) {
            if (Causes.of(e).contains("waiter.ChannelNotifier")) {
                throw new NotRestorableException(
                        "a connection from kubectl port-forward has data that the guest does not read",
                        "end that connection in the guest");
            }
            throw Causes.of(e).contains("deleted and invalidated dentries")
                    ? new NotRestorableException("a process holds a deleted file on a volume", "close it")
                    : e;
        }
    }

    // Before Linux 5.6 the writes cannot be made to fail. The sentry then goes on to the end, but what it writes need
    // not stay on the disk.
    void callOff(Host.Running checkpoint, Path folder, Deadline deadline) throws IOException {
        List<String> spoil =
                List.of(programs.host().toString(), "spoil", Long.toString(checkpoint.pid()), folder.toString());
        boolean settled = false;
        while (!checkpoint.endsWithin(POLL) && !deadline.hasPassed()) {
            // runsc may not have opened its files yet.
            settled = settled
                    || FINAL_SPOIL_CODES.contains(
                            host.runToItsEnd(HELPER_TIMEOUT, spoil).exitCode());
            for (Path file : FileTree.list(folder)) {
                FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)
                        .close();
            }
        }
    }
}
