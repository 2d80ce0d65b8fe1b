package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.TestNamespace;
import org.junit.jupiter.api.Test;

@EndToEnd
class SaveOnceIT {
    @Test
    void saveOnceCountsForOneStopThoughItStaysInTheSpec(TestNamespace namespace) {
        String spec = BUSYBOX + ", saveOnStop: none";
        String first = spec + ", saveOnce: {type: filesystem, id: first}";
        SandboxHandle sandbox = SandboxHandle.create(namespace, "box", spec);
        sandbox.await("Running");
        namespace.exec("box", "touch", "/work");

        assertThat(stopSaves(sandbox, first)).isTrue();
        sandbox.edit(first + ", state: Running").await("Running", 2);
        assertThat(namespace.exec("box", "ls", "/work")).isEqualTo("/work");

        assertThat(stopSaves(sandbox, first)).isFalse();
        sandbox.edit(first + ", state: Running").await("Running", 3);
        assertThat(namespace.exec("box", "ls", "/")).doesNotContain("work");

        assertThat(stopSaves(sandbox, spec + ", saveOnce: {type: filesystem, id: second}"))
                .isTrue();
    }

    private static boolean stopSaves(SandboxHandle sandbox, String spec) {
        return sandbox.edit(spec + ", state: Stopped")
                .await("Stopped")
                .path("resumesSave")
                .asBoolean();
    }
}
