package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.process.NativePrograms;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** {@code sandglass-guest}, run as root in a container whatever its image, user and capabilities. */
final class GuestHelper implements Closeable {
    static final int BUFFER_BYTES = 64 * 1024;

    private static final List<String> CAPABILITIES =
            List.of("CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "MKNOD", "SYS_ADMIN");
    private static final Duration EXIT_TIME = Duration.ofSeconds(30);
    private static final int MAX_MESSAGE_BYTES = 1000;

    /** The agent's side of the helper's input and output. */
    interface Conversation {
        void hold(InputStream from, DataOutputStream to) throws IOException;
    }

    private final Process process;

    private GuestHelper(Process process) {
        this.process = process;
    }

    static GuestHelper start(Host host, NativePrograms programs, GuestContainer container, List<String> arguments)
            throws IOException {
        List<String> command = new ArrayList<>(
                List.of(programs.host().toString(), "pass", programs.guest().toString()));
        command.addAll(container.runsc());
        // Without HOME, runsc would read the guest's /etc/passwd, which can be anything.
        command.addAll(List.of("exec", "--exec-fd=3", "--user=0:0", "--cwd=/", "--env=HOME=/"));
        CAPABILITIES.forEach(name -> command.add("--cap=CAP_" + name));
        command.addAll(List.of(container.id(), "sandglass-guest"));
        command.addAll(arguments);
        return new GuestHelper(host.startPiped(command));
    }

    /** Holds the conversation, and then waits for the helper's success. */
    void converse(Duration limit, Conversation conversation) throws IOException {
        Deadline deadline = Deadline.after(limit);
        // The sandbox holds the pipes' far ends, so killing runsc would not wake a thread that is blocked in one of the
        // process's own streams. A channel can be closed under it.
        try (FileChannel from = reopen(1, StandardOpenOption.READ, process.getInputStream())) {
            try (FileChannel to = reopen(0, StandardOpenOption.WRITE, process.getOutputStream())) {
                deadline.closes(from);
                deadline.closes(to);
                DataOutputStream out =
                        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(to), BUFFER_BYTES));
                conversation.hold(Channels.newInputStream(from), out);
                out.flush();
            }
        } catch (ArchiveException | ArchiveTooLargeException e) {
            throw e;
        } catch (IOException e) {
            if (deadline.hasPassed()) {
                throw new IOException("the container's files took more than " + limit.toSeconds() + " s", e);
            }
            String words = hasEnded() ? lastWords() : "";
            throw words.isEmpty() ? e : new IOException(e.getMessage() + "; the guest said: " + words, e);
        }
        if (!hasEnded()) {
            throw new IOException("the helper in the guest did not end within " + EXIT_TIME.toSeconds() + " s");
        }
        if (process.exitValue() != 0) {
            throw new IOException("the helper in the guest exited with " + process.exitValue() + ": " + lastWords());
        }
    }

    private FileChannel reopen(int descriptor, StandardOpenOption mode, Closeable stream) throws IOException {
        try (stream) {
            return FileChannel.open(Path.of("/proc/" + process.pid() + "/fd/" + descriptor), mode);
        }
    }

    private boolean hasEnded() throws InterruptedIOException {
        try {
            return process.waitFor(EXIT_TIME.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            throw Deadline.interrupted();
        }
    }

    private String lastWords() throws IOException {
        InputStream errors = process.getErrorStream();
        byte[] bytes = errors.readNBytes(Math.min(errors.available(), MAX_MESSAGE_BYTES));
        return new String(bytes, UTF_8).replaceAll("\\p{Cntrl}+", " ").strip();
    }

    /** The helper itself ends when it next uses its closed pipes. */
    @Override
    public void close() {
        process.destroyForcibly();
    }
}
