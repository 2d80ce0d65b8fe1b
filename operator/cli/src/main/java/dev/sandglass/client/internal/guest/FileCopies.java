package dev.sandglass.client.internal.guest;

import dev.sandglass.api.clock.Durations;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.ClientReason;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies files and folders through a guest's own sh, cat and tar: only from inside can its filesystem be seen.
 *
 * @param container null for the pod's default one
 * @param warnings hears of what a folder's copy leaves out
 */
public record FileCopies(Guest guest, @Nullable String container, Duration timeout, Consumer<String> warnings) {
    private static final String RECEIVE_FILE = "mkdir -p \"${1%/*}/\" && cat > \"$1\"";
    // The files get the guest's time and user, as if it had written them. GNU tar's -C would read \t as a tab.
    private static final String RECEIVE_FOLDER = "mkdir -p \"$1\" && cd -P \"$1\" && tar -x -m -o -f -";
    private static final char FOLDER_MARK = 'd';
    private static final char PROGRAM_MARK = 'x';
    private static final String SEND = "if [ -d \"$1\" ]; then printf " + FOLDER_MARK
            + " && cd -P \"$1\" && tar -c -f - .; else { [ -x \"$1\" ] && printf " + PROGRAM_MARK
            + " || printf f; } && cat \"$1\"; fi";
    private static final String MARK_FOLDER = "if [ -d \"$1\" ]; then printf " + FOLDER_MARK + "; fi";

    public boolean isFolder(String guestPath) throws IOException {
        OutputBuffer mark = new OutputBuffer();
        run(MARK_FOLDER, guestPath, null, mark);
        return !mark.text().isEmpty();
    }

    public void upload(Path source, String target) throws IOException {
        Path real = source.toRealPath();
        if (Files.isDirectory(real)) {
            List<Path> contents = Archives.contents(real);
            run(
                    RECEIVE_FOLDER,
                    target,
                    stdin -> new Archives(warnings).pack(real, contents, stdin),
                    OutputStream.nullOutputStream());
            return;
        }
        // Opened first, so that a file that cannot be read leaves the guest's alone.
        try (InputStream content = Files.newInputStream(real)) {
            String script = RECEIVE_FILE + (Files.isExecutable(real) ? " && chmod +x \"$1\"" : "");
            run(script, target, content::transferTo, OutputStream.nullOutputStream());
        }
    }

    /** The target is touched only once the whole copy has arrived. */
    public void download(String source, Path target) throws IOException {
        Path spool = Files.createTempFile("sandglass-", ".download");
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(spool))) {
                run(SEND, source, null, out);
            }
            try (InputStream in = new BufferedInputStream(Files.newInputStream(spool))) {
                int mark = in.read();
                if (mark == FOLDER_MARK) {
                    Archives.requireTextNames(() -> afterMark(spool));
                    new Archives(warnings).unpack(in, target);
                } else if (Files.isDirectory(target)) {
                    throw new FileSystemException(target.toString(), null, "is a folder; name the file to write");
                } else {
                    Files.createDirectories(target.toAbsolutePath().resolveSibling(""));
                    Files.copy(in, target, StandardCopyOption.REPLACE_EXISTING);
                    if (mark == PROGRAM_MARK) {
                        new Archives(warnings).makeExecutable(target);
                    }
                }
            }
        } finally {
            Files.deleteIfExists(spool);
        }
    }

    private static InputStream afterMark(Path spool) throws IOException {
        InputStream in = new BufferedInputStream(Files.newInputStream(spool));
        in.skipNBytes(1);
        return in;
    }

    private void run(String script, String guestPath, Invocation.@Nullable Feed stdin, OutputStream stdout)
            throws IOException {
        String path = Surroundings.explicit(guestPath);
        // Under the first release's launcher, containerd never reports the end of a command that has left much input
        // unread.
        String draining = stdin == null ? script : script + "; code=$?; cat > /dev/null; exit $code";
        OutputBuffer stderr = new OutputBuffer();
        int exitCode;
        try {
            exitCode = guest.run(new Invocation(
                    List.of("sh", "-c", draining, "sh", path),
                    Surroundings.NONE,
                    container,
                    stdin,
                    stdout,
                    stderr,
                    timeout,
                    null));
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e.getCause());
        } catch (SandglassException e) {
            throw ClientReason.TIMEOUT.matches(e)
                    ? ClientReason.TIMEOUT.because(
                            "the copy of %s in %s did not end within %s; allow a longer timeout"
                                    .formatted(guestPath, guest.sandbox(), Durations.format(timeout)),
                            e)
                    : e;
        }
        if (exitCode != 0) {
            throw ClientReason.COPY_FAILED.because("the copy of %s in %s ended with the code %d: %s"
                    .formatted(
                            guestPath, guest.sandbox(), exitCode, stderr.text().strip()));
        }
    }
}
