package dev.sandglass.devtool.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolsTest {
    private static final String KUBECTL = "Client Version: v1.34.1";

    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            KUBECTL    | Client Version: v1.34.3                            | true
            KUBECTL    | Client Version: v1.32.4                            | false
            KUBECTL    | Client Version: v1.34.1-dispatcher                 | false
            KUBELET    | Kubernetes v1.34.0                                 | true
            KUBELET    | Kubernetes v1.33.5                                 | false
            HELM       | v4.2.0+g1234567                                    | true
            HELM       | v3.19.0+g1234567                                   | true
            HELM       | v3.9.4+g1234567                                    | false
            ETCD       | etcd Version: 3.4.16                               | true
            ETCD       | etcd Version: 3.4.3                                | false
            WEED       | version 30GB 4.18  linux amd64                     | true
            WEED       | version 30GB 3.80  linux amd64                     | false
            GO         | go version go1.21.0 linux/amd64                    | true
            GO         | go version go1.19.8 linux/amd64                    | false
            """)
    void onlySuitableVersionsAreAccepted(Tool tool, String version, boolean suitable) {
        assertThat(tool.accepts(version + "\n")).isEqualTo(suitable);
    }

    @Test
    void theFirstSuitableProgramOnThePathIsTaken() throws IOException {
        Disk.writeProgram(root.resolve("wrapper/kubectl"), "#!/bin/sh\necho " + KUBECTL);
        program("old/kubectl", "Client Version: v1.20.0");
        Path suitable = program("new/kubectl", KUBECTL);

        assertThat(tools("absent", "wrapper", "old", "new").installed(Tool.KUBECTL))
                .contains(suitable);
    }

    @Test
    void aBusyboxThatNeedsLibrariesIsOfNoUseInAnImage() throws IOException {
        program("bin/busybox", "BusyBox v1.37.0");

        assertThat(tools("bin").installed(Tool.BUSYBOX)).isEmpty();
    }

    @Test
    void debiansArchiveIsToldFromAVendors() {
        assertThat(Debian.addressIn("""
                https://vendor.example/apt/ bookworm main
                http://mirror.example/security/ bookworm-security main
                http://mirror.example/debian/ bookworm main
                http://mirror.example/debian/ bookworm-updates main
                """)).isEqualTo("http://mirror.example/debian/");
        assertThat(Debian.addressIn("mirror+file:/etc/apt/mirrors/debian.list/ trixie main"))
                .isEqualTo("mirror+file:/etc/apt/mirrors/debian.list/");
        assertThatThrownBy(() -> Debian.addressIn("https://vendor.example/apt/ nodistro main"))
                .hasMessageContaining("no Debian archive");
    }

    private Path program(String name, String version) throws IOException {
        Path file = Disk.withParents(root.resolve(name));
        Command.of("gcc", "-x", "c", "-o", file, "-")
                .input("#include <stdio.h>\nint main(void) { puts(\"" + version + "\"); }")
                .output();
        return file.toRealPath();
    }

    private Tools tools(String... folders) {
        return new Tools(new Cache(root.resolve("cache")), root + "/" + String.join(":" + root + "/", folders));
    }
}
