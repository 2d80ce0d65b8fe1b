package dev.sandglass.api.spec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.api.node.NetworkProbes;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrimsTest {
    private final KubernetesSerialization json = ServerJson.trimming(Map.of(Pod.class, Trims::pod));

    /** LONG is a text of 900 KB, MANY are as many bytes of short ones, and KEYS as many of map entries. */
    private static String pod(String fields) {
        return ("{'apiVersion': 'v1', 'kind': 'Pod', " + fields + "}")
                .replace("LONG", "'" + "x".repeat(900_000) + "'")
                .replace("MANY", "'x',".repeat(200_000) + "'x'")
                .replace(
                        "KEYS",
                        IntStream.range(0, 30_000)
                                .mapToObj(i -> "'sandglass.dev/" + i + "': '1'")
                                .collect(Collectors.joining(",")))
                .replace('\'', '"');
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'metadata': {'annotations': {'kubectl.kubernetes.io/last-applied-configuration': LONG}}",
                "'metadata': {'annotations': {KEYS}, 'labels': {KEYS}}",
                "'metadata': {'managedFields': [{'fieldsV1': {KEYS}}]}",
                "'metadata': {'finalizers': [MANY], 'ownerReferences': [{'name': LONG}]}",
                "'spec': {'containers': [{'env': [{'value': LONG}], 'image': LONG}], 'initContainers': [{'args': [MANY]}]}",
                "'spec': {'containers': [{'livenessProbe': {'exec': {'command': [LONG]}}, 'resources': {'limits': {KEYS}}}]}",
                "'spec': {'containers': [{'lifecycle': {'preStop': {'httpGet': {'path': LONG}}}}]}",
                "'spec': {'nodeSelector': {KEYS}, 'volumes': [{'name': LONG}], 'resources': {'limits': {KEYS}}}",
                "'spec': {'affinity': {'nodeAffinity': {'x': [MANY]}, 'podAffinity': {'x': [MANY]}}}",
                "'status': {'containerStatuses': [{'image': LONG, 'state': {'waiting': {'message': LONG}}}]}"
            })
    void podIsSmallWhereverItsBulkIsAndHoweverItArrives(String fields) {
        String text = pod(fields);

        assertThat(new Object[] {
                    json.unmarshal(text, Pod.class),
                    json.unmarshal("{\"items\": [" + text + "]}", PodList.class),
                    json.unmarshal("{\"object\": " + text + "}", WatchEvent.class)
                })
                .allSatisfy(read -> assertThat(json.asJson(read).length()).isLessThan(100_000));
    }

    @Test
    void whatDecisionsNeedStaysBesideTheBulk() {
        String report = "r".repeat(32 << 10);
        Pod pod = json.unmarshal(pod("""
                'metadata': {'annotations': {'controller.sandglass.dev/fresh-containers': '%1$s',
                  'controller.sandglass.dev/revision': '1', 'sandglass.dev/report': '%1$s'}},
                'spec': {'nodeName': 'n', 'containers': [{'name': 'main', 'livenessProbe': {'exec': {'command': [LONG]}}},
                  {'name': 'web', 'livenessProbe': {'httpGet': {'path': LONG}, 'periodSeconds': 7}}]}
                """.formatted(report)), Pod.class);

        assertThat(pod.getMetadata().getAnnotations())
                .isEqualTo(Map.of("controller.sandglass.dev/revision", "1", Names.REPORT_ANNOTATION, report));
        assertThat(pod.getSpec().getNodeName()).isEqualTo("n");
        assertThat(NetworkProbes.thatForbidsPause(pod)).contains("livenessProbe of container web");
        assertThat(pod.getSpec().getContainers().get(1).getLivenessProbe().getPeriodSeconds())
                .isEqualTo(7);
    }

    @Test
    void copyThatTheClientSendsIsWhole() {
        Pod pod = ServerJson.serialization().unmarshal(pod("'spec': {'containers': [{'args': [LONG]}]}"), Pod.class);

        assertThat(json.clone(pod).equals(pod)).isTrue();
    }
}
