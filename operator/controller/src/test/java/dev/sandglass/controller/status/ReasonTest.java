package dev.sandglass.controller.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReasonTest {
    @ParameterizedTest
    @EnumSource(Reason.class)
    void manualListsItUnderItsCondition(Reason reason) throws IOException {
        String condition = switch (reason.kind()) {
            case AS_ASKED -> "Ready";
            case PROGRESS, TROUBLE -> "Reconciling";
            case STALLED -> "Stalled";
        };

        assertThat(Files.readString(Path.of("../../docs/troubleshooting.md")).split("\n## ", -1))
                .filteredOn(section -> section.startsWith(condition))
                .singleElement()
                .asString()
                .containsPattern("(?m)^\\|[^|]*`" + reason.text() + "`");
    }
}
