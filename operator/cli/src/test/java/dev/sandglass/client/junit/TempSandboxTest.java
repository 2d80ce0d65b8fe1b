package dev.sandglass.client.junit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.client.SandboxHandle;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TempSandboxTest {
    interface Mistakes {
        void take(
                @TempSandbox(image = "a", pool = "b") SandboxHandle twoSources,
                @TempSandbox(pool = "b", clockRate = -1) SandboxHandle backwards,
                @TempSandbox(clockStart = "2028-02-29T09:00") SandboxHandle noZone);
    }

    @ParameterizedTest
    @CsvSource({"0, more than one of", "1, is negative", "2, has no time zone"})
    void mistakeIsNamedBeforeAClusterIsNeeded(int parameter, String message) {
        TempSandbox annotation =
                Mistakes.class.getMethods()[0].getParameters()[parameter].getAnnotation(TempSandbox.class);

        assertThatThrownBy(() -> TempSandboxExtension.opener(annotation, Optional.empty()))
                .hasMessageContainingAll("@TempSandbox", message);
    }
}
