package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import org.junit.jupiter.api.Test;

/** A restore of files that takes longer than the kubelet waits for a start. */
@EndToEnd
@Lengthy
@Slow
class SlowRestoreIT {
    private static final String FILES = "20000";

    /** The kubelet creates no container while the ConfigMap is missing, which gives the test its moment. */
    private static final String SPEC =
            BUSYBOX + ", env: [{name: GATE, valueFrom: {configMapKeyRef: {name: gate, key: open}}}]";

    private static final String GATE =
            "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}, data: {open: 'yes'}}";

    /** Puts a script in front of one sandbox's runsc, which stops the sentry as soon as a container has started. */
    private static final String TRAP = """
            cd /run/sandglass/sandboxes/%s
            cat >/var/lib/slow-restore-trap <<END
            #!/bin/sh
            case "\\$*" in *" start "*) ;; *) exec $(sed -n 's/^runsc //p' plan) "\\$@";; esac
            $(sed -n 's/^runsc //p' plan) "\\$@" && kill -STOP $(sed -n 's/^sentry //p' plan)
            END
            chmod +x /var/lib/slow-restore-trap
            sed -i 's,^runsc .*,runsc /var/lib/slow-restore-trap,' plan
            """;

    @Test
    void sandboxIsNotReadyAndKeepsItsSaveUntilTheFilesAreThere(TestCluster cluster, TestNamespace namespace) {
        namespace.apply(GATE);
        SandboxHandle sandbox = SandboxHandle.create(namespace, "box", SPEC);
        sandbox.await("Running");
        namespace.exec("box", "sh", "-ec", "mkdir /many; cd /many; seq " + FILES + " | xargs touch");
        String save = sandbox.edit(SPEC + ", state: Stopped")
                .await("Stopped")
                .get("savedSnapshot")
                .asText();
        namespace.kubectl("delete", "configmap/gate").output();
        sandbox.edit(SPEC).await("ContainerError", 2);
        Sentry sentry = Sentry.ofStarting(cluster, namespace, "box");
        cluster.sh(sentry.node(), TRAP.formatted(sentry.sandboxId()));

        try {
            namespace.apply(GATE);
            namespace.awaitPod("box");

            JsonNode status = eventually("the controller to see the ready pod")
                    .until(
                            () -> sandbox.get().get("status"),
                            found -> SandboxHandle.condition(found, "Ready", "message")
                                    .matches("Restoring the files of the container main|The sandbox is running"));
            assertThat(status.get("phase").asText()).isEqualTo("Pending");
            assertThat(status.path("resumesSave").asBoolean()).isTrue();
            assertThat(status.path("restoring").asText()).isEqualTo(save);
            namespace.kubectl("delete", "pod/box", "--wait=false").output();
        } finally {
            sentry.signal("CONT");
        }

        sandbox.await("Running", 3);
        assertThat(namespace.exec("box", "sh", "-c", "ls /many | wc -l")).isEqualTo(FILES);
    }
}
