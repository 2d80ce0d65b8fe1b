package dev.sandglass.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the chart makes of the values that place the agent and its files. */
class AgentValuesTest {
    private static Command render(String values) {
        return Command.of(
                        Tools.ofUser().path(Tool.HELM),
                        "template",
                        Project.find().resolve("helm/sandglass"))
                .with("--kube-version=1.34.0", "--show-only=templates/agent.yaml", "--set", values);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/opt/sandglass", "/etc/sandglass", "/run/sandglass/sandglass"})
    void dataFolderThatWouldHideThePodsOwnIsRefused(String folder) {
        assertThat(render("agent.dataDir=" + folder).run().stderr()).contains(folder, "choose another");
    }

    /** A pinned image of the first release knows no such flag. */
    @Test
    void onlyAnotherDataFolderIsPassedOn() {
        assertThat(render("agent.logLevel=info").output()).doesNotContain("--data-dir");
        assertThat(render("agent.dataDir=/opt/data/sandglass").output()).contains("--data-dir=/opt/data/sandglass");
    }

    @Test
    void newerDefaultsAreNotPassedOnEither() {
        String bucket =
                "snapshots.bucket.name=b,snapshots.bucket.endpoint=http://127.0.0.1,snapshots.bucket.credentialsSecret=s";
        assertThat(render(bucket).output())
                .contains("--bucket-prefix")
                .doesNotContain("--memory-loan", "--bucket-fetch-engines");
        assertThat(render("agent.memoryLoan=0").output()).contains("--memory-loan=0");
    }

    @Test
    void agentWithNarrowTolerationsStillToleratesItsOwnTaint() {
        assertThat(render("runtimeClass.nodeSelector.pool=a,agent.tolerations[0].key=dedicated")
                        .output())
                .contains("key: dedicated", "key: " + Names.STARTUP_TAINT);
    }
}
