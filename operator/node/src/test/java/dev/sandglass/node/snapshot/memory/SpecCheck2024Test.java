package dev.sandglass.node.snapshot.memory;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpecCheck2024Test {
    @ParameterizedTest
    @ValueSource(strings = {"release-20240916.0", "0.0~20241028.0", "release-20241217.0-40-g1a2b3c4d"})
    void releaseThatAlwaysComparesSpecsIsRefusedWithAWayOut(String version) {
        assertThatThrownBy(() -> SpecCheck2024.requireAbsent(version))
                .isInstanceOf(NotRestorableException.class)
                .hasMessageContainingAll(version, "agent.runsc=image");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0~20240729.0", "release-20240826.0", "release-20250106.0", "VERSION_MISSING"})
    void otherReleasesPass(String version) {
        assertThatNoException().isThrownBy(() -> SpecCheck2024.requireAbsent(version));
    }
}
