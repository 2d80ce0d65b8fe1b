package dev.sandglass.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class RootCommandTest {
    private static final Shell SHELL = new Shell(
            "sandglass",
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            OutputStream.nullOutputStream(),
            false,
            false);

    @Test
    void verbThatBeginsTheLineIsTheSameAsAmongAll() {
        CommandLine all = RootCommand.parser(SHELL, List.of("--help"));
        assertThat(all.getSubcommands()).containsKeys("run", "ls", "help");

        all.getSubcommands()
                .forEach((name, verb) -> assertThat(RootCommand.parser(SHELL, List.of(name, "exec"))
                                .getSubcommands()
                                .get(name)
                                .getUsageMessage())
                        .isEqualTo(verb.getUsageMessage()));
    }

    @Test
    void onlyTheFirstWordChoosesTheVerb() {
        assertThat(RootCommand.parser(SHELL, List.of("run", "--", "list")).getSubcommands())
                .containsOnlyKeys("run");
        assertThat(RootCommand.parser(SHELL, List.of("-n", "run", "list")).getSubcommands())
                .containsKey("list");
    }
}
