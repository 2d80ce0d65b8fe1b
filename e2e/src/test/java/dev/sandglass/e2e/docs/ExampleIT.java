package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

@EndToEnd
class ExampleIT {
    @Test
    void guestStartsAtTheGivenDate(TestNamespace namespace) {
        namespace.apply("""
                apiVersion: sandglass.dev/v1alpha1
                kind: Sandbox
                metadata: {name: y2k}
                spec: {image: "busybox:stable", clock: {start: "2000-01-01T00:00:00Z"}}
                """);
        namespace.awaitCondition("sbx/y2k", "Ready");
        assertThat(namespace.exec("y2k", "date", "+%Y")).isEqualTo("2000");
    }
}
