package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

/** Builds the examples of docs/java.md as a user's Maven project, outside the checkout and on the packaged client. */
@EndToEnd
class JavaPageIT {
    private static final String PAGE = "docs/java.md";
    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>example</groupId>
              <artifactId>example</artifactId>
              <version>1</version>
              <properties><maven.compiler.release>17</maven.compiler.release></properties>
              %s
              <build><plugins>
                <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
                <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
                <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version></plugin>
              </plugins></build>
            </project>
            """;
    private static final String MORE_TESTS = """
            import static org.junit.jupiter.api.Assertions.*;

            import dev.sandglass.client.*;
            import dev.sandglass.client.junit.TempSandbox;
            import org.junit.jupiter.api.*;

            class MoreTest {
                static SandboxHandle ofTest;

                @Test
                void program() {
                    TimeTravel.main(new String[0]);
                }

                @Test
                void offset(@TempSandbox(clockOffset = "20y") SandboxHandle sandbox) {
                    ofTest = sandbox;
                    long ahead = Long.parseLong(sandbox.exec("date", "+%s").stdout().strip()) - System.currentTimeMillis() / 1000;
                    assertEquals(20 * 365 * 86400.0, ahead, 600);
                }

                @AfterAll
                static void sandboxEndsWithItsTest() {
                    assertEquals("NotFound", assertThrows(SandglassException.class, ofTest::phase).reason());
                }
            }
            """;

    @Test
    void projectUsesTheClientAndTheExtension(
            @From(page = PAGE, with = "<dependencies>") Example dependencies,
            @From(page = PAGE, with = "class LeapDayTest") Example test,
            @From(page = PAGE, with = "class MonthEndTest") Example shared,
            @From(page = PAGE, with = "class TimeTravel") Example program,
            @From(page = PAGE, with = "class ForksTest") Example forks,
            UserShell user,
            TestCluster cluster)
            throws IOException {
        Path home = user.home();
        Disk.write(
                home.resolve("project/pom.xml"),
                POM.formatted(dependencies
                        .replace("file:///path/to/sandglass/", home.toUri().toString())
                        .text()));
        Disk.write(home.resolve("project/src/main/java/TimeTravel.java"), program.text());
        Disk.write(home.resolve("project/src/test/java/LeapDayTest.java"), test.text());
        Disk.write(home.resolve("project/src/test/java/MonthEndTest.java"), shared.text());
        Disk.write(home.resolve("project/src/test/java/ForksTest.java"), forks.text());
        Disk.write(home.resolve("project/src/test/java/MoreTest.java"), MORE_TESTS);
        // It reads this build's libraries, and writes to a repository of its own, where no earlier client is left.
        Path repository = cluster.project().resolve("e2e/target/user-repository");
        Disk.deleteTree(repository.resolve("dev/sandglass"));
        LocalDate earliest = LocalDate.now(ZoneOffset.UTC).minusDays(400);

        String output = user.bash("cd project && exec \"$@\"")
                .with("bash", Path.of(System.getProperty("sandglass.maven.home"), "bin/mvn"), "--batch-mode", "test")
                .with("-Dmaven.repo.local=" + repository)
                .with("-Dmaven.repo.local.tail=" + System.getProperty("sandglass.maven.repository"))
                .with("-DargLine=-XX:TieredStopAtLevel=1")
                .env("MAVEN_OPTS", System.getenv().getOrDefault("MAVEN_OPTS", "") + " -XX:TieredStopAtLevel=1")
                .output();

        assertThat(output)
                .contains("Tests run: 5, Failures: 0, Errors: 0, Skipped: 0")
                .containsPattern("written (%s|%s), read 2040-01-01".formatted(earliest, earliest.plusDays(1)));
        eventually("nothing to be left")
                .until(() -> user.sandglass("list").stderr().startsWith("Nothing found"));
    }
}
