package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.manifest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.sandglass.devtool.host.Project;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Applies every file in examples/, and runs the command that its comment gives. */
@EndToEnd
@Lengthy
class ExamplesIT {
    private static final Path EXAMPLES = Project.find().resolve("examples");
    private static final String COMMAND = "#   kubectl ";

    private static final Map<String, String> OUTCOMES =
            Map.of("one-command.yaml", "Completed", "paused.yaml", "Paused");

    static List<String> examples() throws IOException {
        try (Stream<Path> files = Files.list(EXAMPLES)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void exampleDoesWhatItsCommentSays(String example, TestNamespace namespace) throws IOException {
        String manifest = Files.readString(EXAMPLES.resolve(example));
        String applied = namespace
                .kubectl("apply", "--output=name", "--filename=-")
                .input(manifest)
                .output();
        String resource = applied.substring(applied.lastIndexOf('\n') + 1);
        String name = resource.substring(resource.indexOf('/') + 1);
        if (resource.startsWith("job")) {
            namespace.awaitCondition(resource, "Complete");
        } else {
            new SandboxHandle(namespace, name).await(OUTCOMES.getOrDefault(example, "Running"));
        }

        String command = manifest.lines()
                .filter(line -> line.startsWith(COMMAND))
                .findFirst()
                .orElseThrow()
                .substring(COMMAND.length());
        // A sandbox can be running before its command has written to the log.
        String printed = eventually("the output of kubectl " + command)
                .until(
                        namespace.kubectl(command.split(" ", -1))::run,
                        result -> !result.succeeded() || !result.stdout().isBlank())
                .output();

        switch (example) {
            case "offset.yaml" -> Example.assertDaysFromNow(printed, -400);
            case "start-date.yaml" -> {
                assertThat(printed).matches("Tue Feb 29 09:..:.. UTC 2028\n");
                assertThat(namespace.exec(name, "cat", "/proc/net/dev"))
                        .contains("lo:")
                        .doesNotContain("eth");
            }
            case "one-command.yaml" -> assertThat(printed).isEqualTo("Today is 2038-01-19\n");
            case "pod-template.yaml" -> assertThat(printed).contains("hello", "Date: Fri, 31 Dec 1999");
            case "snapshot.yaml" -> assertThat(printed).isEqualTo("Prepared in 2020\n");
            case "pool.yaml" -> assertThat(printed).isEqualTo("2030-01-01\n");
            case "plain-job.yaml" -> assertThat(printed).isEqualTo("2000-01-01\n");
            case "skip-a-month.yaml" -> assertThat(printed).isEqualTo("2028-03-01\n");
            case "paused.yaml" -> assertThat(printed).startsWith("2030-01-01T00:0");
            default -> fail("Add a check for examples/" + example);
        }
    }
}
