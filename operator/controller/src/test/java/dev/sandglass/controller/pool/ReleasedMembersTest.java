package dev.sandglass.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.pod.PodPlan;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.ReleasedPods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Another digest would replace every warm member. */
class ReleasedMembersTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/released-pools.csv", delimiter = '|')
    void memberOfTheReleaseIsNotOutdated(String revision, String templateRevision, String spec) {
        SandboxPool pool = new KubernetesSerialization()
                .unmarshal("metadata: {name: p, uid: u}\nspec: {" + spec + "}", SandboxPool.class);
        Pod pod = ReleasedPods.with(revision, templateRevision);
        pod.getMetadata().setLabels(Map.of("sandglass.dev/pool", "p"));
        pod.getMetadata().setOwnerReferences(List.of(PodPlan.controlledBy(pool)));

        assertThat(Desired.of(pool, Instant.now())).isInstanceOfSatisfying(Desired.Valid.class, desired -> {
            assertThat(desired.plan().revision()).isEqualTo(revision);
            assertThat(desired.plan().templateRevision()).isEqualTo(templateRevision);
            assertThat(Member.of(new PodView(pod), desired).map(Member::state)).contains(Member.State.STARTING);
        });
    }
}
