package dev.sandglass.e2e.gitops;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A manifest as editors and people save it gives the pod of the clean one, or a message with the cause. */
@EndToEnd
class SavedManifestsIT {
    /** It fits no node, since the pod is what is compared. Other tests show that a guest follows its annotations. */
    private static final String CLEAN = """
            apiVersion: sandglass.dev/v1alpha1
            kind: Sandbox
            metadata:
              name: NAME
            spec:
              image: busybox:stable
              nodeSelector: {none: such}
              state: Running
              clock:
                offset: -30d
                pause: continue
            """;

    private static final String OFFSET = "offset: -30d";
    private static final String DATED = CLEAN.replace(OFFSET, "start: '2025-03-01T00:00:00Z'");

    @Test
    void otherSpellingsGiveTheSamePod(TestNamespace namespace) {
        assertSame(
                namespace,
                "offset",
                CLEAN,
                CLEAN.replace("\n", "\r\n"),
                "\uFEFF" + CLEAN,
                "\uFEFF"
                        + new KubernetesSerialization()
                                .unmarshal(CLEAN, JsonNode.class)
                                .toPrettyString(),
                "---\n" + CLEAN.replace("\n", "  \n\n").replace(": ", ":   "),
                CLEAN.replace("-30d", "-2592000"),
                CLEAN.replace("-30d", "'-2592000'"),
                CLEAN.replace("-30d", "' -30 Days '").replace("continue", "' CONTINUE '"),
                CLEAN.replace("-30d", "-p30d"));
        assertSame(
                namespace,
                "start",
                DATED,
                DATED.replace("'", ""),
                DATED.replace("'2025-03-01T00:00:00Z'", "2025-03-01 05:30:00+05:30"),
                DATED.replace("'2025-03-01T00:00:00Z'", "' 2025-03-01t00:00z '"));
    }

    private static void assertSame(TestNamespace namespace, String prefix, String... manifests) {
        List<SandboxHandle> sandboxes = new ArrayList<>();
        for (String manifest : manifests) {
            SandboxHandle sandbox = new SandboxHandle(namespace, prefix + sandboxes.size());
            namespace.apply(manifest.replace("NAME", sandbox.name()));
            sandboxes.add(sandbox);
        }
        Pod clean = podOf(sandboxes.get(0));
        assertThat(clean.getMetadata().getAnnotations()).containsKey("sandglass.dev/clock-" + prefix);
        for (SandboxHandle sandbox : sandboxes) {
            Pod pod = podOf(sandbox);
            assertThat(pod.getMetadata().getAnnotations())
                    .as(sandbox.name())
                    .isEqualTo(clean.getMetadata().getAnnotations());
            assertThat(pod.getSpec()).as(sandbox.name()).isEqualTo(clean.getSpec());
        }
    }

    private static Pod podOf(SandboxHandle sandbox) {
        return eventually("the pod of " + sandbox.name()).until(sandbox::pod, Objects::nonNull);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            state: Running        | state: running                 | "Paused", "Running", "Stopped"
            clock:                | Clock:                         | spec.Clock is unknown
            offset:               | Offset:                        | unknown key
            image: busybox:stable | image: 'busybox:stable '       | whitespace
            offset: -30d          | start: 2025-03-01              | "2025-03-01"
            offset: -30d          | start: 2025-03-01 09:00:00     | zone
            offset: -30d          | offset: -1M                    | "-1M"
            offset: -30d          | offset: '-2,592,000'           | "-2,592,000"
            """)
    void whatCannotBeReadIsNamed(String clean, String saved, String cause, TestNamespace namespace) {
        Result result = namespace.tryApply(CLEAN.replace("NAME", "saved").replace(clean, saved));

        SandboxHandle sandbox = new SandboxHandle(namespace, "saved");
        String message = result.succeeded()
                ? eventually("the Sandbox to stall")
                        .until(
                                () -> SandboxHandle.condition(sandbox.get().path("status"), "Stalled", "message"),
                                text -> text.contains(cause))
                : result.stderr();
        assertThat(message).contains(cause);
        assertThat(sandbox.pod()).isNull();
    }
}
