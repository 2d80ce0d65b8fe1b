package dev.sandglass.devtool.local;

import java.util.List;
import java.util.stream.IntStream;

/** The control plane (number 0) or a node, and its place in the cluster's private network. */
record Machine(int number) {
    static final Machine CONTROL_PLANE = new Machine(0);
    static final int MAX_NODES = 9;
    static final String GATEWAY = "10.200.0.1";
    static final String API = CONTROL_PLANE.address() + ":6443";
    static final String ALL_PODS = "10.244.0.0/16";
    static final String SERVICES = "10.96.0.0/16";
    static final String API_SERVICE = "10.96.0.1";

    static List<Machine> nodes(int count) {
        return IntStream.rangeClosed(1, count).mapToObj(Machine::new).toList();
    }

    String name() {
        return number == 0 ? "control-plane" : "node" + number;
    }

    String address() {
        return "10.200.0." + (10 + number);
    }

    String podRange() {
        return "10.244." + number + ".0/24";
    }

    String hosts() {
        return "127.0.0.1 localhost\n%s %s\n".formatted(address(), name());
    }

    /** Input for {@code ip -batch}. The default route is a dead end, but makes Service addresses routable. */
    String network(List<Machine> nodes) {
        var commands = new StringBuilder("""
                link set lo up
                link set eth0 up
                address add %s/24 dev eth0
                route add default via %s
                """.formatted(address(), GATEWAY));
        for (Machine node : nodes) {
            if (!node.equals(this)) {
                commands.append("route add %s via %s\n".formatted(node.podRange(), node.address()));
            }
        }
        return commands.toString();
    }
}
