package dev.sandglass.e2e.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP proxy on loopback that leads to one server, whatever it is asked for. */
final class Tunnel implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final URI server;

    Tunnel(URI server) throws IOException {
        this.server = server;
        var unused = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                var ignored = threads.submit(() -> serve(client));
            }
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** Each with its headers. */
    List<String> requests() {
        return requests;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private long serve(Socket client) throws IOException {
        try (client;
                Socket onward = new Socket(server.getHost(), server.getPort() < 0 ? 443 : server.getPort())) {
            StringBuilder request = new StringBuilder();
            while (request.indexOf("\r\n\r\n") < 0) {
                request.append((char) client.getInputStream().readNBytes(1)[0]);
            }
            requests.add(request.toString());
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
            var unused = threads.submit(() -> {
                try (client) {
                    return onward.getInputStream().transferTo(client.getOutputStream());
                }
            });
            return client.getInputStream().transferTo(onward.getOutputStream());
        }
    }
}
