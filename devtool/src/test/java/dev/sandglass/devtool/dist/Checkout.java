package dev.sandglass.devtool.dist;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Python;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A copy of the chart and of the sources of the command and the Python client as if built at {@link #VERSION}, for a test to change. */
final class Checkout {
    static final String VERSION = "1.2.3-rc.1";
    static final String PYTHON_PROJECT = Python.CLIENT + "/pyproject.toml";

    private Checkout() {}

    static Distribution in(Path root) throws IOException {
        Command.of("cp", "--recursive", "--parents", "helm", "LICENSE", "operator/cli/src/main/sh")
                .with(Python.CLIENT + "/src", Python.PINS, PYTHON_PROJECT, Python.CLIENT + "/LICENSE", root)
                .in(Project.find().root())
                .output();
        Path chart = root.resolve("helm/sandglass/Chart.yaml");
        Disk.write(chart, Files.readString(chart).replaceAll("(?m)^(version|appVersion): .*", "$1: " + VERSION));
        Path python = root.resolve(PYTHON_PROJECT);
        Disk.write(python, Files.readString(python).replaceAll("(?m)^version = .*", "version = \"" + VERSION + "\""));
        Disk.write(root.resolve("operator/cli/target/maven-archiver/pom.properties"), "version=" + VERSION);
        Disk.write(root.resolve("operator/cli/target/lib/client.jar"), "classes");
        return new Distribution(new Project(root), Tools.ofUser());
    }
}
