package dev.sandglass.devtool.host;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.codec.digest.DigestUtils;

/** SHA-256 digests, in hex. */
public final class Sha256 {
    private Sha256() {}

    public static String of(Path file) throws IOException {
        return new DigestUtils("SHA-256").digestAsHex(file);
    }

    /** Twelve digits, which are enough to tell names apart. */
    public static String shortOf(String text) {
        return DigestUtils.sha256Hex(text).substring(0, 12);
    }
}
