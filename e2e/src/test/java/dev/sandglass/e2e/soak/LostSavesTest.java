package dev.sandglass.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.SandboxStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LostSavesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            podName: a                          | phase: Stopped, savedSnapshot: s, resumesSave: true |
            podName: a, savedSnapshot: old      | phase: Stopped, savedSnapshot: old                  | stopped without a save
            podName: a, startingSince: now      | phase: Stopped                                      |
            savedSnapshot: s, resumesSave: true | savedSnapshot: s, restored: {snapshot: s}           |
            savedSnapshot: s, resumesSave: true | restored: {snapshot: base}                          | gave up its save
            savedSnapshot: s, resumesSave: true | podName: a                                          | gave up its save
            """)
    void findsALossBetweenTwoStatuses(String before, String after, String loss) {
        assertThat(LostSaves.between(status(before), status(after)).orElse(null))
                .isEqualTo(loss);
    }

    private static SandboxStatus status(String fields) {
        return new KubernetesSerialization().unmarshal("---\n{" + fields + "}", SandboxStatus.class);
    }
}
