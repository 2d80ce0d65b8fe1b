package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.node.io.Causes;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** One connection from the launcher: lines of text in, and "ok" or "error CAUSE" out. {@code agent.c} is the other side. */
final class LauncherCall {
    private static final int MAX_LINE_BYTES = 4096;
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,128}");
    private static final Pattern PID = Pattern.compile("[0-9]{1,9}");

    private final InputStream in;
    private final OutputStream out;

    LauncherCall(InputStream in, OutputStream out) {
        this.in = new BufferedInputStream(in);
        this.out = out;
    }

    String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the launcher hung up");
            }
            if (line.size() == MAX_LINE_BYTES) {
                throw new IOException("a line from the launcher is longer than " + MAX_LINE_BYTES + " bytes");
            }
            line.write(next);
        }
        return line.toString(UTF_8);
    }

    String id() throws IOException {
        return matching(ID, "a container's id");
    }

    long pid() throws IOException {
        return Long.parseLong(matching(PID, "a process id"));
    }

    Path path() throws IOException {
        String path = line();
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw new IOException("the launcher sent something else for an absolute path");
        }
        return Path.of(path);
    }

    private String matching(Pattern form, String what) throws IOException {
        String line = line();
        if (!form.matcher(line).matches()) {
            throw new IOException("the launcher sent something else for " + what);
        }
        return line;
    }

    void agree() throws IOException {
        out.write("ok\n".getBytes(UTF_8));
    }

    void refuse(String cause) throws IOException {
        String line = Causes.shortened(cause).replaceAll("\\p{Cntrl}", " ");
        out.write(("error " + line + "\n").getBytes(UTF_8));
    }
}
