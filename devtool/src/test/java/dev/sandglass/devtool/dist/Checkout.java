package dev.sandglass.devtool.dist;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A copy of the chart and of the command's sources as if built at {@link #VERSION}, for a test to change. */
final class Checkout {
    static final String VERSION = "1.2.3-rc.1";

    private Checkout() {}

    static Distribution in(Path root) throws IOException {
        Command.of("cp", "--recursive", "--parents", "helm", "LICENSE", "operator/cli/src/main/sh", root)
                .in(Project.find().root())
                .output();
        Path chart = root.resolve("helm/sandglass/Chart.yaml");
        Disk.write(chart, Files.readString(chart).replaceAll("(?m)^(version|appVersion): .*", "$1: " + VERSION));
        Disk.write(root.resolve("operator/cli/target/maven-archiver/pom.properties"), "version=" + VERSION);
        Disk.write(root.resolve("operator/cli/target/lib/client.jar"), "classes");
        return new Distribution(new Project(root), Tools.ofUser());
    }
}
