package dev.sandglass.devtool.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Sha256;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloadTest {
    private static final String PROGRAM = "#!/bin/sh\necho it runs\n";
    private static final String OTHER_DIGEST = "0".repeat(64);

    @TempDir
    Path site;

    @TempDir
    Path cache;

    private HttpServer server;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", exchange -> {
            Path file = site.resolve(exchange.getRequestURI().getPath().substring(1));
            exchange.sendResponseHeaders(Files.exists(file) ? 200 : 404, 0);
            if (Files.exists(file)) {
                Files.copy(file, exchange.getResponseBody());
            }
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aProgramWithALoneDigestIsFetchedOnce() throws IOException {
        Disk.write(site.resolve("sums"), Sha256.of(Disk.write(site.resolve("tool"), PROGRAM)));
        Path first = fetch("tool");
        Files.delete(site.resolve("tool"));

        assertThat(fetch("tool")).isEqualTo(first);
        assertThat(Command.of(first).output()).isEqualTo("it runs");
    }

    @Test
    void anArchiveIsCheckedAgainstItsOwnLineOfAListAndUnpacked() throws IOException {
        Disk.write(site.resolve("linux-amd64/tool"), PROGRAM);
        Command.of("tar", "-czf", "tool.tar.gz", "linux-amd64").in(site).output();
        Disk.write(
                site.resolve("sums"),
                OTHER_DIGEST + "  other.zip\n" + Sha256.of(site.resolve("tool.tar.gz")) + "  tool.tar.gz\n");

        assertThat(Command.of(fetch("tool.tar.gz")).output()).isEqualTo("it runs");
    }

    @Test
    void aFlatArchiveWithAnMd5IsUnpacked() throws IOException {
        Disk.write(site.resolve("tool"), PROGRAM);
        Command.of("tar", "-czf", "tool.tar.gz", "tool").in(site).output();
        Disk.write(
                site.resolve("tool.md5"),
                Command.of("md5sum", "tool.tar.gz").in(site).output());

        assertThat(Command.of(fetch("tool.tar.gz", "tool.md5")).output()).isEqualTo("it runs");
    }

    @Test
    void aWrongChecksumIsRefusedAndNothingIsKept() throws IOException {
        Disk.write(site.resolve("tool"), PROGRAM);
        Disk.write(site.resolve("sums"), OTHER_DIGEST);

        assertThatThrownBy(() -> fetch("tool")).hasMessageContaining("its makers publish " + OTHER_DIGEST);
        assertThat(Command.of("find", cache, "-type", "f", "-size", "+0").output())
                .isEmpty();
    }

    @Test
    void aPageWithoutTheChecksumIsRefused() throws IOException {
        Disk.write(site.resolve("tool"), PROGRAM);
        Disk.write(site.resolve("sums"), "<html>\n" + OTHER_DIGEST + "  other.zip\n");

        assertThatThrownBy(() -> fetch("tool")).hasMessageEndingWith("holds no checksum for tool");
    }

    @Test
    void aMissingFileNamesItsAddress() throws IOException {
        Disk.write(site.resolve("sums"), OTHER_DIGEST);

        assertThatThrownBy(() -> fetch("tool")).hasMessageContainingAll("/tool", "404");
    }

    private Path fetch(String name) throws IOException {
        return fetch(name, "sums");
    }

    private Path fetch(String name, String sums) throws IOException {
        String base = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
        return new Download("tool", base + name, base + sums).fetch(new Cache(cache));
    }
}
