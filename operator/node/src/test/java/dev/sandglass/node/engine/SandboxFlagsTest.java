package dev.sandglass.node.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxFlagsTest {
    private static final List<String> OF_EVERY_RELEASE = List.of(
            "--platform=systrap", "--overlay2=root:self", "--network=none", "--net-disconnect-ok", "--ignore-cgroups");

    @TempDir
    Path folder;

    @Test
    void releaseGetsTheFlagsThatItListsWithOrWithoutAValue() throws IOException {
        assertThat(flagsFor("  -allow-live-tcp-migration\n  -gofer-network-namespace value\n  -state-engine value\n"))
                .containsAll(OF_EVERY_RELEASE)
                .contains("--allow-live-tcp-migration=false", "--gofer-network-namespace=new", "--state-engine=wire");
    }

    @Test
    void flagThatIsOnlyMentionedOrBeginsAlikeIsNotGiven() throws IOException {
        assertThat(flagsFor("  -state-engine-log string\n    \tsee  -allow-live-tcp-migration too\n"))
                .isEqualTo(OF_EVERY_RELEASE);
    }

    private List<String> flagsFor(String help) throws IOException {
        Engine engine = new Engine(folder, "digest", "version", 0);
        FileTree.replace(
                engine.runsc(),
                ("#!/bin/sh\ncat <<END\n  -debug\n" + help + "END\n").getBytes(UTF_8),
                FileTree.EXECUTABLE);
        return new SandboxFlags(new Host(Path.of("/"), List.of())).withoutPod(engine, Platform.SYSTRAP);
    }
}
