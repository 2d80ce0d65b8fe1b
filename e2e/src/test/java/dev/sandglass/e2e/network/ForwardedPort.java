package dev.sandglass.e2e.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.Eventually;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running {@code kubectl port-forward}, from a free port of this machine's loopback. */
public final class ForwardedPort implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Process kubectl;
    private final int local;

    /** The target is as for kubectl, such as {@code service/web}. */
    public ForwardedPort(TestNamespace namespace, String target, int port) throws IOException {
        kubectl = namespace
                .kubectl("port-forward", "--address=127.0.0.1", target, ":" + port)
                .start();
        String first = String.valueOf(kubectl.inputReader().readLine());
        Matcher address = Pattern.compile("127\\.0\\.0\\.1:(\\d+)").matcher(first);
        assertThat(address.find()).as("an address in: %s", first).isTrue();
        local = Integer.parseInt(address.group(1));
    }

    public HttpResponse<byte[]> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + local + path))
                .timeout(Eventually.PATIENCE)
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray());
    }

    public String date() throws IOException, InterruptedException {
        return get("/").headers().firstValue("Date").orElseThrow();
    }

    public Socket connect() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), local);
        socket.setSoTimeout((int) Eventually.PATIENCE.toMillis());
        return socket;
    }

    @Override
    public void close() {
        kubectl.destroy();
    }
}
