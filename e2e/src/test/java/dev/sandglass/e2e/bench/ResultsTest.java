package dev.sandglass.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.Guests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
    @Test
    void mediansAreJudgedAgainstTheirGoals(@TempDir Path folder) throws IOException {
        Samples baseline = new Samples("bare", "ms", List.of(900.0, 9.0, 11.0)).afterWarmUp(1);
        Results results = new Results(folder);

        results.add(new Samples("quick", "ms", List.of(500.0, 1.0, 20.0)), baseline, Goal.ratioAtMost(2));
        results.add(Samples.of("slow", 21, "ms"), baseline, Goal.ratioAtMost(2));
        results.add(Samples.of("count", 52, "pods"), null, Goal.atLeast(53));
        results.add(Samples.of("size", 25, "MiB"), null, null);

        assertThat(folder.resolve("results.txt")).hasContent("""
                case   measured   baseline        ratio  target      holds
                quick  20.0 ms    10.0 ms (bare)  2.00   <= 2x       yes
                slow   21.0 ms    10.0 ms (bare)  2.10   <= 2x       NO
                count  52.0 pods  -               -      >= 53 pods  NO
                size   25.0 MiB   -               -      -           -
                """);
        JsonNode quick =
                Guests.json(Files.readString(folder.resolve("results.json"))).at("/rows/0/measured");
        assertThat(quick.get("median").asDouble()).isEqualTo(20);
        assertThat(quick.get("values")).hasSize(3);
    }

    @Test
    void unknownCaseIsRefusedWithTheKnownOnes() {
        assertThat(BenchExtension.chosen("")).contains("pause", "freeze");
        assertThat(BenchExtension.chosen("pause")).containsExactly("pause");
        assertThatThrownBy(() -> BenchExtension.chosen("pause,pase")).hasMessageContainingAll("pase", "freeze");
    }
}
