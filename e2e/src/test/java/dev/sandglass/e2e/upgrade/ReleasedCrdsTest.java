package dev.sandglass.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleasedCrdsTest {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final String REVIEWED = "e2e/src/test/resources/reviewed-crd-changes.txt";

    @Test
    void crdsAcceptAllThatTheReleasedOnesDid() throws IOException {
        Project project = Project.find();
        List<Path> released = Disk.list(LastRelease.built().resolve("crds"), "*.yaml");
        assertThat(released).isNotEmpty();

        List<String> breaks = new ArrayList<>();
        for (Path crd : released) {
            Path current = project.resolve("crds/" + crd.getFileName());
            breaks.addAll(CrdBreaks.between(YAML.readTree(crd.toFile()), YAML.readTree(current.toFile())));
        }

        assertThat(breaks)
                .as("changes to the released CRDs; undo each, or list it in %s if it refuses nothing new", REVIEWED)
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(project.resolve(REVIEWED)).stream()
                        .filter(line -> !line.isBlank() && !line.startsWith("#"))
                        .toList());
    }
}
