package dev.sandglass.controller;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fabric8.kubernetes.client.Config;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** An API server on loopback that accepts each watch and then neither answers nor hangs up, like one that has vanished. */
final class SilentServer implements AutoCloseable {
    private static final String KEY = "Sec-WebSocket-Key: ";
    private static final String RFC_6455_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

    private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final List<Socket> watches = new CopyOnWriteArrayList<>();

    SilentServer() throws IOException {
        new Thread(this::serve).start();
    }

    Config config() {
        Config config = Config.empty();
        config.setMasterUrl("http://localhost:" + listener.getLocalPort() + "/");
        return config;
    }

    int watchesBegun() {
        return watches.size();
    }

    private void serve() {
        try {
            while (true) {
                Socket watch = listener.accept();
                watches.add(watch);
                String key = new BufferedReader(new InputStreamReader(watch.getInputStream(), US_ASCII))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .filter(line -> line.startsWith(KEY))
                        .map(line -> line.substring(KEY.length()))
                        .collect(Collectors.joining());
                byte[] proof = MessageDigest.getInstance("SHA-1").digest((key + RFC_6455_GUID).getBytes(US_ASCII));
                String answer = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                        + "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(proof) + "\r\n\r\n";
                watch.getOutputStream().write(answer.getBytes(US_ASCII));
            }
        } catch (IOException | NoSuchAlgorithmException e) {
            if (!listener.isClosed()) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket watch : watches) {
            watch.close();
        }
    }
}
