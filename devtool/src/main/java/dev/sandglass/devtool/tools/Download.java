package dev.sandglass.devtool.tools;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A program as its makers release it.
 *
 * @param url the program itself, or a .tar.gz that holds it
 * @param checksums a lone SHA-256 digest, or a list as sha256sum prints it; MD5 if the name ends in .md5
 */
record Download(String program, String url, String checksums) {
    Path fetch(Cache cache) throws IOException {
        String name = url.substring(url.lastIndexOf('/') + 1);
        Path entry = cache.entry(program + "-" + Sha256.shortOf(url), folder -> {
            System.err.println("Fetching " + url);
            String expected = digestOf(name, curl(checksums).output());
            Path file = folder.resolve("download");
            curl(url).with("--output", file).output();
            String actual = new DigestUtils(isMd5() ? "MD5" : "SHA-256").digestAsHex(file);
            if (!actual.equalsIgnoreCase(expected)) {
                Files.delete(file);
                throw new Failure("%s has the checksum %s, but its makers publish %s; try again"
                        .formatted(url, actual, expected));
            }
            if (name.endsWith(".tar.gz")) {
                Command.of("tar", "-xzf", file, "-C", folder, "--no-same-owner", "--transform=s,.*/,,")
                        .with("--no-anchored", program)
                        .output();
                Files.delete(file);
            } else {
                Files.move(file, folder.resolve(program));
            }
            Disk.makeExecutable(folder.resolve(program));
        });
        return entry.resolve(program);
    }

    private boolean isMd5() {
        return checksums.endsWith(".md5");
    }

    private String digestOf(String name, String published) {
        return published
                .lines()
                .map(line -> List.of(line.strip().split("\\s+\\*?", -1)))
                .filter(words -> words.size() == 1 || words.get(1).equals(name))
                .map(words -> words.get(0))
                .filter(digest -> digest.matches(isMd5() ? "\\p{XDigit}{32}" : "\\p{XDigit}{64}"))
                .findFirst()
                .orElseThrow(() -> new Failure(checksums + " holds no checksum for " + name));
    }

    /** curl follows the proxy and certificate settings of the environment, which the JDK's client ignores. */
    private static Command curl(String address) {
        return Command.of("curl", "--fail", "--silent", "--show-error", "--location", "--retry", 3, address);
    }
}
