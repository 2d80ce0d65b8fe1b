package dev.sandglass.e2e.harness;

import static dev.sandglass.e2e.harness.Eventually.eventually;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A bucket on a SeaweedFS server of its own, which ends with this JVM at the latest. */
public final class TestBucket implements AutoCloseable {
    public static final String NAME = "snapshots";
    public static final Map<String, String> CREDENTIALS =
            Map.of("AWS_ACCESS_KEY_ID", "test-id", "AWS_SECRET_ACCESS_KEY", "test-key");
    static final String SECRET = "test-bucket";

    private static final String LOOPBACK = "127.0.0.1";
    private static final List<String> SERVICES = List.of("s3", "master", "volume", "filer");
    private static final Pattern KEY = Pattern.compile("<Key>([^<]*)</Key>");
    /** Runs the server until the standard input ends. */
    private static final String UNTIL_CLOSED = "\"$@\" & read -r _; kill -KILL $!; wait";

    private final List<String> entry;
    private final String address;
    private final Path folder;
    private final int port;
    private List<String> flags = List.of();
    private @Nullable Process server;

    private TestBucket(List<String> entry, String address) throws IOException {
        this.entry = entry;
        this.address = address;
        this.folder = Files.createTempDirectory("bucket");
        this.port = freePorts(2 * SERVICES.size() + 1);
    }

    public static TestBucket onLoopback() throws IOException {
        return start(List.of(), LOOPBACK);
    }

    static TestBucket start(List<String> entry, String address) throws IOException {
        var bucket = new TestBucket(entry, address);
        try {
            bucket.start();
            return bucket;
        } catch (RuntimeException e) {
            bucket.close();
            throw e;
        }
    }

    /** The first of a row, below the range from which the kernel picks ports for connections. */
    private static int freePorts(int count) {
        return new Random()
                .ints(20_000, 30_000)
                .filter(first -> IntStream.range(first, first + count).allMatch(TestBucket::isFree))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocketChannel socket = ServerSocketChannel.open()) {
            socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    public String endpoint() {
        return "http://" + address + ":" + port;
    }

    public String address() {
        return address;
    }

    /** A further port for the server. */
    public int sparePort() {
        return port + 2 * SERVICES.size();
    }

    /** Where the server itself reads an object, without a key. */
    public String innerUrl(String key) {
        return "http://%s:%d/buckets/%s/%s".formatted(LOOPBACK, port + 2 * SERVICES.indexOf("filer"), NAME, key);
    }

    /** Runs a program in the server's network. */
    public Command beside() {
        return Command.of().withAll(entry);
    }

    public String[] chartValues() {
        return new String[] {
            "snapshots.bucket.name=" + NAME,
            "snapshots.bucket.endpoint=" + endpoint(),
            "snapshots.bucket.credentialsSecret=" + SECRET
        };
    }

    /** Starts the server, again after {@link #stop} with the objects that it had, and waits until it takes writes. */
    public void start() throws IOException {
        if (server != null) {
            return;
        }
        Command weed = beside().with(
                        "sh", "-c", UNTIL_CLOSED, "sh", Tools.ofUser().path(Tool.WEED), "server", "-dir=.", "-s3")
                .with("-ip=" + LOOPBACK, "-s3.ip.bind=" + address, "-s3.port.iceberg=0", "-master.telemetry=false")
                .with("-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=64")
                .with("-volume.minFreeSpace=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock")
                .withAll(flags)
                .in(folder);
        for (int i = 0; i < SERVICES.size(); i++) {
            weed.with("-%s.port=%d".formatted(SERVICES.get(i), port + 2 * i));
            weed.with("-%s.port.grpc=%d".formatted(SERVICES.get(i), port + 2 * i + 1));
        }
        CREDENTIALS.forEach(weed::env);
        Path log = folder.resolve("log");
        Process started = weed.start(log);
        server = started;
        try {
            eventually("SeaweedFS to take writes").until(this::takesWrites);
        } catch (RuntimeException e) {
            throw new Failure("SeaweedFS did not start:\n" + Files.readString(log), e);
        }
    }

    public void restartWith(List<String> weedFlags) throws IOException {
        stop();
        flags = weedFlags;
        start();
    }

    private boolean takesWrites() {
        request("PUT", "").run();
        return request("PUT", "ready").with("--data-binary", "ready").run().succeeded()
                && request("DELETE", "ready").run().succeeded();
    }

    /** Kills the server, as a crash would. */
    public void stop() throws IOException {
        if (server != null) {
            server.getOutputStream().close();
            server.onExit().join();
            server = null;
        }
    }

    /** The keys of the objects that begin so, up to a thousand. */
    public List<String> objects(String prefix) {
        return keysIn("?list-type=2&prefix=" + prefix.replace("/", "%2F"));
    }

    /** The keys of the multipart uploads that were begun and not completed. */
    public List<String> unfinishedUploads() {
        return keysIn("?uploads=");
    }

    private List<String> keysIn(String query) {
        return KEY.matcher(request("GET", query).output())
                .results()
                .map(key -> key.group(1))
                .toList();
    }

    public void put(String key, String content) {
        request("PUT", key).with("--data-binary", "@-").input(content).output();
    }

    public void delete(String key) {
        request("DELETE", key).output();
    }

    /** Returns the rules as the server then has them. */
    public String setLifecycle(String xml) {
        put("?lifecycle=", xml);
        return request("GET", "?lifecycle=").output();
    }

    /** Leaves a multipart upload, as an agent does that dies in one. */
    public void beginUpload(String key) {
        request("POST", key + "?uploads=").output();
    }

    /** curl, because this JVM is outside the cluster's network. */
    private Command request(String method, String path) {
        return beside().with("curl", "--fail-with-body", "--silent", "--show-error", "--noproxy", "*", "--max-time", 60)
                .with("--aws-sigv4", "aws:amz:us-east-1:s3", "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
                .with("--user", CREDENTIALS.get("AWS_ACCESS_KEY_ID") + ":" + CREDENTIALS.get("AWS_SECRET_ACCESS_KEY"))
                .with("--header", "Content-Type: application/octet-stream")
                .with("--request", method, endpoint() + "/" + NAME + "/" + path);
    }

    @Override
    public void close() throws IOException {
        stop();
        Disk.deleteTree(folder);
    }
}
