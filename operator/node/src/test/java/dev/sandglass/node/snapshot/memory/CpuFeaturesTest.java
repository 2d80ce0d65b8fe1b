package dev.sandglass.node.snapshot.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuFeaturesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            echo sse4_2,vmx,avx2,svm,3dnow   | 3dnow,avx2,sse4_2
            echo Usage: runsc; exit 128      |
            echo Usage: runsc                |
            true                             |
            """)
    void areThoseThatGvisorComparesOrUnknown(String script, String features, @TempDir Path folder) throws IOException {
        Path runsc = folder.resolve("runsc");
        FileTree.replace(runsc, ("#!/bin/sh\n" + script).getBytes(UTF_8), FileTree.EXECUTABLE);

        assertThat(CpuFeatures.askedOf(runsc)).isEqualTo(features);
    }
}
