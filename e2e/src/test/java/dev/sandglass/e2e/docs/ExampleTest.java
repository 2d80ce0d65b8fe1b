package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExampleTest {
    private static final String SHOWN = Example.shape("sandbox sandbox-4e1274b3 is running");

    @ParameterizedTest
    @ValueSource(strings = {"abcdefab", "12345678", "a1b2c3d4"})
    void anyRandomNameHasTheSameShape(String suffix) {
        assertThat(Example.shape("sandbox sandbox-" + suffix + " is running")).isEqualTo(SHOWN);
    }

    @Test
    void otherWordsCount() {
        assertThat(Example.shape("sandbox thirty-days-ago is running")).isNotEqualTo(SHOWN);
        assertThat(Example.shape("sandbox sandbox-4e1274b3 is paused")).isNotEqualTo(SHOWN);
    }
}
