package dev.sandglass.client.internal.guest;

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
import org.jspecify.annotations.Nullable;

/** Copies files and folders through a guest's own sh, cat and tar: only from inside can its filesystem be seen. */
public record FileCopies(Guest guest, Duration timeout) {
    private static final String RECEIVE_FILE = "mkdir -p \"${1%/*}/\" && cat > \"$1\"";
    // The files get the guest's time and user, as if it had written them.
    private static final String RECEIVE_FOLDER = "mkdir -p \"$1\" && tar -x -m -o -f - -C \"$1\"";
    private static final char FOLDER_MARK = 'd';
    private static final String SEND = "if [ -d \"$1\" ]; then printf " + FOLDER_MARK
            + " && tar -c -f - -C \"$1\" .; else printf f && cat \"$1\"; fi";

    public void upload(Path source, String target) throws IOException {
        Path real = source.toRealPath();
        if (Files.isDirectory(real)) {
            run(RECEIVE_FOLDER, target, stdin -> Archives.pack(real, stdin), OutputStream.nullOutputStream());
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
                if (in.read() == FOLDER_MARK) {
                    Archives.unpack(in, target);
                } else if (Files.isDirectory(target)) {
                    throw new FileSystemException(target.toString(), null, "is a folder; name the file to write");
                } else {
                    Files.createDirectories(target.toAbsolutePath().resolveSibling(""));
                    Files.copy(in, target, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } finally {
            Files.deleteIfExists(spool);
        }
    }

    private void run(String script, String guestPath, Invocation.@Nullable Feed stdin, OutputStream stdout)
            throws IOException {
        // With ./ a relative path has a folder, and cannot pass for an option.
        String path = guestPath.startsWith("/") ? guestPath : "./" + guestPath;
        // Under the first release's launcher, containerd never reports the end of a command that has left much input
        // unread.
        String draining = stdin == null ? script : script + "; code=$?; cat > /dev/null; exit $code";
        OutputBuffer stderr = new OutputBuffer();
        int exitCode;
        try {
            exitCode = guest.run(new Invocation(
                    List.of("sh", "-c", draining, "sh", path), null, stdin, stdout, stderr, timeout, null));
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e.getCause());
        }
        if (exitCode != 0) {
            throw ClientReason.COPY_FAILED.because("the copy of %s in %s ended with the code %d: %s"
                    .formatted(
                            guestPath, guest.sandbox(), exitCode, stderr.text().strip()));
        }
    }
}
