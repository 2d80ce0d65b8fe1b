package dev.sandglass.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.ReleasedPods;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Another digest would restart each Sandbox with updatePolicy: Recreate, and keep each stopped one from its save. */
class ReleasedRevisionsTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/released-sandboxes.csv", delimiter = '|')
    void podOfTheReleaseIsUpToDate(String revision, String templateRevision, String spec) {
        Sandbox sandbox = new KubernetesSerialization().unmarshal("spec: {" + spec + "}", Sandbox.class);
        PodView pod = new PodView(ReleasedPods.with(revision, templateRevision));

        assertThat(Desired.of(sandbox, Instant.now())).isInstanceOfSatisfying(Desired.Valid.class, desired -> {
            assertThat(desired.plan().revision()).isEqualTo(pod.revision());
            assertThat(desired.plan().templateRevision()).isEqualTo(pod.templateRevision());
        });
    }
}
