package dev.sandglass.e2e.harness.runner;

import dev.sandglass.devtool.dist.Distribution;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.e2e.harness.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What {@code make dist} gives, in a folder outside the checkout that lasts for the run, with the command unpacked. */
public record Packages(Path folder) implements AutoCloseable {
    static Packages build(TestCluster cluster) {
        try {
            var packages = new Packages(Files.createTempDirectory("sandglass user "));
            var distribution =
                    new Distribution(cluster.project(), cluster.clients().tools());
            distribution.chart(packages.dist());
            distribution.client(packages.dist());
            Command.of("tar", "--extract", "--strip-components=1", "--file", distribution.command(packages.dist()))
                    .in(packages.folder())
                    .output();
            for (Tool tool : List.of(Tool.KUBECTL, Tool.HELM)) {
                Files.createSymbolicLink(
                        packages.bin().resolve(tool.fileName()),
                        cluster.clients().tools().path(tool));
            }
            return packages;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path dist() {
        return folder.resolve("dist");
    }

    public Path bin() {
        return folder.resolve("bin");
    }

    @Override
    public void close() {
        Disk.deleteTree(folder);
    }
}
