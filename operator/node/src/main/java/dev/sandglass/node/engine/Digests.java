package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandglass.node.io.FileTree;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SHA-256 digests, written as {@code sha256:HEX}. */
public final class Digests {
    private static final Pattern FORM = Pattern.compile("sha256:([0-9a-f]{64})");
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final int SLICE_BYTES = 2048;

    private Digests() {}

    /** The digest of a tree's file names and contents. */
    public static String ofTree(Path folder) throws IOException {
        MessageDigest tree = sha256();
        for (Path file : FileTree.filesUnder(folder)) {
            tree.update((ofFile(file) + " " + folder.relativize(file) + "\n").getBytes(UTF_8));
        }
        return text(tree);
    }

    public static String ofFile(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return copy(in, OutputStream.nullOutputStream());
        }
    }

    public static String of(byte[] content) {
        MessageDigest digest = sha256();
        digest.update(content);
        return text(digest);
    }

    /** Copies a stream to its end, and returns the digest of what went through. */
    public static String copy(InputStream in, OutputStream out) throws IOException {
        MessageDigest digest = sha256();
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
            // The JVM uses the processor's SHA instructions only in a method that it has seen called often.
            for (int at = 0; at < count; at += SLICE_BYTES) {
                digest.update(buffer, at, Math.min(SLICE_BYTES, count - at));
            }
            out.write(buffer, 0, count);
        }
        return text(digest);
    }

    /** The hexadecimal part, which is safe as a file name. */
    public static String hexOf(String digest) throws IOException {
        Matcher form = FORM.matcher(digest);
        if (!form.matches()) {
            throw new IOException("\"" + digest + "\" is not a SHA-256 digest");
        }
        return form.group(1);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    private static String text(MessageDigest digest) {
        return "sha256:" + HexFormat.of().formatHex(digest.digest());
    }
}
