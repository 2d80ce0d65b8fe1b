package dev.sandglass.node.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShimTest {
    private static Arguments of(String line) {
        return new Arguments(List.of(line.split(" ", -1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-address /run/k0s/containerd.sock", "--address=/run/k0s/containerd.sock -debug"})
    void shimNamesItsContainerd(String option) throws IOException {
        assertThat(Shim.containerdSocket(of("containerd-shim-runc-v2 -namespace k8s.io -id address " + option)))
                .hasToString("/run/k0s/containerd.sock");
    }

    @Test
    void anotherRuntimeIsNotSupported() {
        assertThatThrownBy(() -> Shim.containerdSocket(of("/usr/bin/conmon -b /run/containers")))
                .hasMessageContainingAll("not supported", "conmon");
    }
}
