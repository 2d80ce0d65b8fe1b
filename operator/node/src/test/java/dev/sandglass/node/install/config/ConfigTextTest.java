package dev.sandglass.node.install.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTextTest {
    private static final String BASE = "base\n";

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", "\n", "a = 1", "a = 1\n", "a = 1\r\nb = 2", "a = 1\r\n", BASE})
    void fileComesBackByteForByteAfterItsBlockWasRewritten(String original) {
        Optional<String> text = Optional.ofNullable(original);

        String first = ConfigText.withBlock(text, BASE, "[first]\n");
        String second = ConfigText.withBlock(Optional.of(first), BASE, "[second]\n");

        assertThat(second).contains("\n[second]\n").doesNotContain("first");
        assertThat(ConfigText.withoutBlock(Optional.of(second), BASE)).isEqualTo(text);
    }

    @Test
    void whatWasAddedAfterTheBlockStaysOnItsOwnLine() {
        String made = ConfigText.withBlock(Optional.empty(), BASE, "[own]\n");
        String ended = ConfigText.withBlock(Optional.of("a = 1"), BASE, "[own]\n");

        assertThat(ConfigText.withoutBlock(Optional.of(made + "[later]\n"), BASE))
                .contains(BASE + "[later]\n");
        assertThat(ConfigText.withoutBlock(Optional.of(ended + "[later]\n"), BASE))
                .contains("a = 1\n[later]\n");
    }

    @Test
    void blockOfTheFirstReleaseIsRemoved() {
        String released = "a = 1\n# BEGIN sandglass: the node agent rewrites this block\n[own]\n# END sandglass\n";

        assertThat(ConfigText.withoutBlock(Optional.of(released), "")).contains("a = 1\n");
    }
}
