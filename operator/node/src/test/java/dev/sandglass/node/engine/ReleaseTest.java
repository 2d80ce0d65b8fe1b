package dev.sandglass.node.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleaseTest {
    @ParameterizedTest
    @CsvSource({
        "0.0~20240729.0, false",
        "release-20260112.0, false",
        "VERSION_MISSING, false",
        "release-20260126.0, true",
        "20261203-79e94b173005, true"
    })
    void portsAreForwardedOnlyWhereThatCannotCrashTheSandbox(String version, boolean forwards) {
        assertThat(Release.of(version).forwardsPortsSafely()).isEqualTo(forwards);
    }
}
