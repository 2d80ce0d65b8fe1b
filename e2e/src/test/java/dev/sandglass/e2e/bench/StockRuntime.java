package dev.sandglass.e2e.bench;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.node.v1.RuntimeClass;
import io.fabric8.kubernetes.api.model.node.v1.RuntimeClassBuilder;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A RuntimeClass for baselines: one node's own runsc, with no hook and no agent. It keeps the launcher, because runsc
 * cannot stand in for runc by itself.
 */
final class StockRuntime implements AutoCloseable {
    private static final String NAME = "stock";
    private static final String FOLDER = "/var/lib/sandglass-stock";
    private static final String CONFIG = "/etc/containerd/config.toml";

    /** Does the agent's part of a sandbox's creation, which is to write a plan. */
    private static final String WRAPPER = """
            #!/bin/sh
            export SANDGLASS_RUN_FOLDER=%1$s
            bundle=${4%%/*}
            case " $* " in *" create "*)
              if grep -q '"io.kubernetes.cri.container-type":"sandbox"' "$bundle/config.json"; then
                ln -s %1$s "%1$s/sandboxes/${bundle##*/}"
                exec %2$s %3$s "$@"
              fi
            esac
            exec %4$s "$@"
            """;

    private static final String HANDLER = """
            [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.%1$s]
              runtime_type = "io.containerd.runc.v2"
              options = {BinaryName = "%2$s/wrapper", Root = "/run/containerd/%1$s"}
            """.formatted(NAME, FOLDER);

    private final TestCluster cluster;
    private final String node;
    private final RuntimeClass runtimeClass = new RuntimeClassBuilder()
            .withNewMetadata()
            .withName(NAME)
            .endMetadata()
            .withHandler(NAME)
            .build();

    /** Installs it on the node of a running sandbox, with that sandbox's flags. */
    StockRuntime(Sentry model) {
        cluster = model.cluster();
        node = model.node();
        assumeTrue(
                cluster.isLocal() && TestCluster.stack() == Stack.CURRENT,
                "it edits containerd's standard configuration");
        String runsc = shell("command -v runsc", "");
        String launcher = shell("sed -n 's/^ *BinaryName = \"\\(.*\\)\"/\\1/p' " + CONFIG, "");
        String flags = model.plan().stream()
                .filter(line -> line.startsWith("flag "))
                .map(line -> line.substring("flag ".length()))
                .collect(Collectors.joining(" "));
        // A plan must name a sentry. One that started at boot matches no process, so none is ever touched.
        String plan = model.plan().stream()
                .filter(line -> line.startsWith("flag "))
                .collect(Collectors.joining("\n", "runsc " + runsc + "\nsentry 2147483647\nsentry-start 0\n", "\n"));

        shell("mkdir -p %s/sandboxes; cd %1$s; cat > plan".formatted(FOLDER), plan);
        shell(
                "cd %s; cat > wrapper; chmod 755 wrapper".formatted(FOLDER),
                WRAPPER.formatted(FOLDER, runsc, flags, launcher));
        shell("cp %s %s; cat >> %1$s; systemctl restart containerd".formatted(CONFIG, FOLDER), HANDLER);
        cluster.client().resource(runtimeClass).serverSideApply();
    }

    /** A pod like that of a Sandbox with the test programs, which the scheduler places on that node. */
    Pod pod(String name) {
        return new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withRuntimeClassName(NAME)
                .withNodeSelector(Map.of("kubernetes.io/hostname", node))
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withRestartPolicy("Never")
                .withTerminationGracePeriodSeconds(1L)
                .addNewContainer()
                .withName("main")
                .withImage(Images.PROGRAMS)
                .withStdin(true)
                .endContainer()
                .endSpec()
                .build();
    }

    private String shell(String script, String input) {
        return cluster.onNode(node, "sh", "-ec", script).input(input).output();
    }

    /** Delete its pods first. The wrapper stays, since the kubelet removes their sandboxes only later. */
    @Override
    public void close() {
        cluster.client().resource(runtimeClass).delete();
        shell("mv %s/config.toml %s; systemctl restart containerd".formatted(FOLDER, CONFIG), "");
    }
}
