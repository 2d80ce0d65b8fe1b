package dev.sandglass.cli.options;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option --env. */
public final class EnvOption {
    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME=VALUE",
            description = "Sets an environment variable. May be repeated.")
    private List<String> env = new ArrayList<>();

    public Map<String, String> variables() {
        return Assignments.parse("--env", env, "TZ=UTC");
    }
}
