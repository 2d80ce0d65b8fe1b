package dev.sandglass.controller.node;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Nodes for tables. */
public final class TestNodes {
    private TestNodes() {}

    /**
     * Reads words of the form NAME/INSTANCE_TYPE/STATE.
     *
     * @param words in which the state is "new", "refused", or the features of a node that has passed its self-test
     */
    public static Nodes of(String words) {
        return new Nodes(new TreeMap<>(
                objects(words).map(NodeView::of).collect(Collectors.toMap(NodeView::name, node -> node))));
    }

    /** The same, as the API server has them. */
    public static Stream<Node> objects(String words) {
        return Stream.of(Objects.toString(words, "").split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> node(word.split("/", -1)));
    }

    private static Node node(String[] parts) {
        var node =
                new NodeBuilder().withNewMetadata().withName(parts[0]).addToLabels("kubernetes.io/hostname", parts[0]);
        if (!parts[1].isEmpty()) {
            node.addToLabels("node.kubernetes.io/instance-type", parts[1]);
        }
        if (parts[2].equals("refused")) {
            node.addToAnnotations(Names.SELF_TEST_ANNOTATION, new SelfTestReport(false, "arm64", null, null).toJson());
        } else if (!parts[2].equals("new")) {
            node.addToLabels(Names.NODE_READY_LABEL, "true")
                    .addToAnnotations(
                            Names.SELF_TEST_ANNOTATION, new SelfTestReport(true, "", "v", "d", parts[2]).toJson());
        }
        return node.endMetadata().build();
    }
}
