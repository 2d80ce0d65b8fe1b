package dev.sandglass.e2e.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP proxy with a password. Whatever it is asked for, it connects to its one server. */
final class TestProxy implements Closeable {
    static final String USER = "agent";
    static final String PASSWORD = "p@ss: word";

    private final ServerSocket listener;
    private final URI server;
    private final List<String> requests = new CopyOnWriteArrayList<>();

    TestProxy(String address, int port, String server) throws IOException {
        this.listener = new ServerSocket(port, 50, InetAddress.getByName(address));
        this.server = URI.create(server);
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    /** Takes the constructor's arguments, prints its URL, and serves until its standard input ends. */
    public static void main(String[] args) throws IOException {
        try (var proxy = new TestProxy(args[0], Integer.parseInt(args[1]), args[2])) {
            System.out.println(proxy.url());
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    String url() {
        return "http://" + listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
    }

    /** The first line of each connection that it let through. */
    List<String> requests() {
        return requests;
    }

    private void serve(Socket client) throws IOException {
        try (client) {
            String head = headOf(client.getInputStream());
            if (!head.contains(
                    "Basic " + Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8)))) {
                write(client, """
                        HTTP/1.1 407 Proxy Authentication Required\r
                        Proxy-Authenticate: Basic realm="test"\r
                        Connection: close\r
                        Content-Length: 0\r
                        \r
                        """);
                return;
            }
            requests.add(head.lines().findFirst().orElseThrow());
            try (Socket upstream = new Socket(InetAddress.getByName(server.getHost()), server.getPort())) {
                if (head.startsWith("CONNECT ")) {
                    write(client, "HTTP/1.1 200 OK\r\n\r\n");
                } else {
                    // So that each request meets the check of the password.
                    write(
                            upstream,
                            head.replaceFirst(" http://[^/ ]*/?", " /")
                                    .replaceFirst("\r\n", "\r\nConnection: close\r\n"));
                }
                inBackground(() -> {
                    client.getInputStream().transferTo(upstream.getOutputStream());
                    upstream.shutdownOutput();
                });
                upstream.getInputStream().transferTo(client.getOutputStream());
            }
        }
    }

    private static String headOf(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void write(Socket to, String text) throws IOException {
        to.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // The other end sees the connection close.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
