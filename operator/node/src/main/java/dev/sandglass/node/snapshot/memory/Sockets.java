package dev.sandglass.node.snapshot.memory;

import dev.sandglass.node.snapshot.memory.statefile.Struct;
import dev.sandglass.node.snapshot.memory.statefile.Visitor;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Refuses sockets on the pod's own address. The restored pod has another, and gVisor panics or listens on neither. */
final class Sockets implements Visitor {
    private static final String TCP = "tcp.Endpoint";
    private static final String TCP_ID = "TransportEndpointInfo.ID.";
    private static final String DATAGRAM_ID = "info.ID.";
    private static final String CLOSES_ITSELF = "terminateAtRestore";
    private static final int ADDRESS_BYTES = 16;
    private static final Set<Long> TCP_WAITING = Set.of(10L, 13L); // listening, bound
    private static final Set<Long> TCP_IDLE = Set.of(0L, 7L, 12L, 15L); // unset, closed, new, failed
    private static final Set<Long> DATAGRAM_IN_USE = Set.of(2L, 3L); // bound, connected
    private static final Map<String, Set<String>> FIELDS = Map.of(
            TCP, fieldsOf(TCP_ID, "state", CLOSES_ITSELF), "network.Endpoint", fieldsOf(DATAGRAM_ID, "state.value"));

    private static Set<String> fieldsOf(String id, String... others) {
        Set<String> fields = new HashSet<>(List.of(others));
        fields.addAll(List.of(id + "LocalPort", id + "LocalAddress.length"));
        IntStream.range(0, ADDRESS_BYTES).forEach(index -> fields.add(id + "LocalAddress.addr." + index));
        return Set.copyOf(fields);
    }

    @Override
    public Map<String, Set<String>> fields() {
        return FIELDS;
    }

    @Override
    public void visit(Struct socket) throws IOException {
        boolean tcp = socket.type().equals(TCP);
        boolean comesBack = tcp ? comesBack(socket) : DATAGRAM_IN_USE.contains(socket.number("state.value"));
        InetAddress address = addressOf(socket, (tcp ? TCP_ID : DATAGRAM_ID) + "LocalAddress.");
        if (comesBack && isThePods(address)) {
            throw new NotRestorableException(
                    socket,
                    "a " + (tcp ? "TCP" : "datagram") + " socket uses the pod's address " + address.getHostAddress(),
                    "close it, or bind it to 0.0.0.0 or 127.0.0.1");
        }
    }

    // Releases of 2024 reset outside connections at the capture, and later ones at the restore.
    private static boolean comesBack(Struct socket) {
        long state = socket.number("state");
        return TCP_WAITING.contains(state) || (!TCP_IDLE.contains(state) && !socket.has(CLOSES_ITSELF));
    }

    private static InetAddress addressOf(Struct socket, String path) throws IOException {
        byte[] bytes = new byte[socket.number(path + "length") == ADDRESS_BYTES ? ADDRESS_BYTES : 4];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) socket.number(path + "addr." + index);
        }
        return InetAddress.getByAddress(bytes);
    }

    private static boolean isThePods(InetAddress address) {
        return !address.isAnyLocalAddress()
                && !address.isLoopbackAddress()
                && !address.isMulticastAddress()
                && !address.getHostAddress().equals("255.255.255.255");
    }
}
