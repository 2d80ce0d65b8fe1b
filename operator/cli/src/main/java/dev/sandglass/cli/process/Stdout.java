package dev.sandglass.cli.process;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.commons.io.output.ProxyOutputStream;

/** The command's own output. It keeps the cause of a failed write, which a PrintWriter drops. */
public final class Stdout {
    private final PrintWriter writer;
    private String cause = "a write has failed";

    public Stdout(OutputStream stream) {
        OutputStream watched = new ProxyOutputStream(stream) {
            @Override
            protected void handleIOException(IOException e) throws IOException {
                cause = String.valueOf(e.getMessage());
                throw e;
            }
        };
        writer = new PrintWriter(watched, true, Charset.defaultCharset());
    }

    public PrintWriter writer() {
        return writer;
    }

    /** Flushes, and tells why any output is lost. */
    public Optional<String> failure() {
        return writer.checkError() ? Optional.of(cause) : Optional.empty();
    }
}
