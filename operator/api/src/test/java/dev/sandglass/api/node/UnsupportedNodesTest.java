package dev.sandglass.api.node;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsupportedNodesTest {
    @ParameterizedTest
    @CsvSource({
        "Talos (v1.11.2), containerd://2.1.4, Talos",
        "Bottlerocket OS 1.47.0 (aws-k8s-1.33), containerd://2.0.6+bottlerocket, Bottlerocket",
        "Red Hat Enterprise Linux CoreOS 9.6, cri-o://1.33.4, cri-o://1.33.4",
        "Ubuntu 24.04.3 LTS, docker://28.4.0, docker://28.4.0",
        "Ubuntu 22.04.5 LTS, containerd://1.6.28, 1.7 or later"
    })
    void causeNamesWhatIsInTheWay(String osImage, String runtime, String words) {
        assertThat(UnsupportedNodes.cause(osImage, runtime)).get().asString().contains(words);
    }

    @ParameterizedTest
    @CsvSource({"containerd://1.7.27", "containerd://2.1.4-k3s1", "containerd://v2.4.2", "''"})
    void otherNodesMayBeSupported(String runtime) {
        assertThat(UnsupportedNodes.cause("Debian GNU/Linux 13 (trixie)", runtime))
                .isEmpty();
    }
}
