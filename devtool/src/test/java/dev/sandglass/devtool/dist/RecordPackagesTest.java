package dev.sandglass.devtool.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordPackagesTest {
    @TempDir
    Path root;

    @Test
    void librariesAndFurtherFilesGetTheirPackageAndLicence() throws IOException {
        Disk.write(root.resolve("lib/x86_64-linux-gnu/libc.so.6"), "");
        Disk.write(root.resolve("opt/sandglass/jre/lib/libjava.so"), "");

        script().with("/bin/tar").output();

        Path entries = root.resolve("var/lib/dpkg/status.d");
        assertThat(Disk.list(entries, "*")).containsExactly(entries.resolve("libc6"), entries.resolve("tar"));
        assertThat(entries.resolve("libc6")).content().contains("Package: libc6\n", "\nVersion: 2.");
        assertThat(root.resolve("usr/share/doc/libc6/copyright")).isNotEmptyFile();
    }

    @Test
    void fileOfNoPackageFailsTheBuild() throws IOException {
        Path own = Disk.write(root.resolve("own"), "");

        Result result = script().with(own).run();

        assertThat(result.succeeded()).isFalse();
        assertThat(result.stderr()).contains("no Debian package has " + own);
    }

    private Command script() {
        return Command.of(Project.find().resolve("scripts/record-packages.sh"), root);
    }
}
