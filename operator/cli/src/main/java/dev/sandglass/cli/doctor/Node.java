package dev.sandglass.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.SelfTestReport;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A Node object. */
record Node(JsonNode json) {
    String name() {
        return json.at("/metadata/name").asText();
    }

    /** The name of the finding about it. */
    String check() {
        return "node/" + name();
    }

    String label(String key) {
        return json.at("/metadata/labels").path(key).asText();
    }

    boolean matches(Map<String, String> selector) {
        return selector.entrySet().stream()
                .allMatch(wanted -> wanted.getValue()
                        .equals(json.at("/metadata/labels")
                                .path(wanted.getKey())
                                .asText(null)));
    }

    /** What its kubelet reports of it, or empty. */
    String info(String field) {
        return json.at("/status/nodeInfo").path(field).asText();
    }

    /** The keys of the taints that keep pods off it. */
    List<String> taints() {
        return json.at("/spec/taints")
                .valueStream()
                .filter(taint -> !taint.path("effect").asText().equals("PreferNoSchedule"))
                .map(taint -> taint.path("key").asText())
                .distinct()
                .toList();
    }

    boolean isReady() {
        return Resource.holds(json, "Ready");
    }

    boolean isCordoned() {
        return json.at("/spec/unschedulable").asBoolean();
    }

    Instant created() {
        return Instant.parse(json.at("/metadata/creationTimestamp").asText(Instant.EPOCH.toString()));
    }

    Optional<SelfTestReport> selfTest() {
        String report = json.at("/metadata/annotations")
                .path(Names.SELF_TEST_ANNOTATION)
                .asText();
        return SelfTestReport.fromAnnotations(Map.of(Names.SELF_TEST_ANNOTATION, report));
    }
}
