package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The packaged command, outside the checkout, as docs/command.md types it. */
@EndToEnd
@Lengthy
class CommandPageIT {
    private static final String PAGE = "docs/command.md";

    @Test
    @Slow
    void commandsGiveTheirGuestsTheirClocks(
            @From(page = PAGE, with = "--clock-offset -2592000") Example fromImages,
            @From(page = PAGE, with = "--pool shells") Example fromSnapshotAndPool,
            UserShell user,
            TestNamespace namespace) {
        List<String> first = fromImages.type(user);
        Example.assertDaysFromNow(first.get(0), -400);

        List<String> second = fromSnapshotAndPool.type(user);

        String started = nameIn(first.get(2));
        String restored = nameIn(second.get(1));
        assertThat(namespace.exec(started, "date", "-u", "+%F")).isEqualTo("2025-03-01");
        assertThat(namespace.get("sbx/" + started).at("/status/clock/pause").asText())
                .isEqualTo("continue");
        Example.assertDaysFromNow(namespace.exec(restored, "date", "-u"), -30);
        assertThat(second.get(3)).startsWith("Sat Jan  1 ").endsWith(" 2000");
        user.sandglass("resume", "thirty-days-ago");
        // This one is further behind, by its freeze.
        assertThat(Example.date(namespace.exec("thirty-days-ago", "date", "-u")))
                .isCloseTo(Instant.now().minus(Duration.ofDays(30)), within(Duration.ofMinutes(10)));
        eventually("the sandboxes of run to go")
                .untilAsserted(() -> assertThat(user.sandglass("list", "sandboxes", "-o", "name")
                                .stdout()
                                .lines())
                        .containsExactlyInAnyOrder(
                                "sandbox/thirty-days-ago", "sandbox/" + started, "sandbox/" + restored));
    }

    @Test
    @Slow
    void workIsCopiedInForkedAndCopiedOut(
            @From(page = PAGE, with = "sandglass cp") Example copies,
            @From(page = PAGE, with = "sandglass fork") Example forks,
            UserShell user,
            TestNamespace namespace) {
        copies.type(user);
        forks.type(user);

        assertThat(user.home().resolve("results/year")).hasContent("2030");
        for (String fork : List.of("try-1", "try-2", "try-3")) {
            assertThat(namespace.exec(fork, "sh", "-c", "cat /work/year; date +%Y"))
                    .isEqualTo("2030\n2030");
            assertThat(namespace.get("sbx/" + fork).path("spec").properties())
                    .map(Map.Entry::getKey)
                    .contains("onPodLost")
                    .doesNotContain("ttl", "startTimeout", "deleteAfterFinished");
        }
        eventually("the capture to go").until(() -> namespace.names("sbxsnap").isEmpty());
    }

    @Test
    void installedCommandCompletes(@From(page = PAGE, with = "completion") Example install, UserShell user) {
        String printed = user.bash(install.text() + """
                        command -v sandglass kubectl-sandglass
                        set +e
                        COMP_LINE='sandglass create --clock-o' COMP_WORDS=(sandglass create --clock-o) COMP_CWORD=2
                        _complete_sandglass
                        echo "${COMPREPLY[@]}"
                        """).output();

        String bin = user.home() + "/.local/opt/sandglass-command-0.1.0/bin/";
        assertThat(printed.lines()).containsExactly(bin + "sandglass", bin + "kubectl-sandglass", "--clock-offset");
    }

    @Test
    void localClustersEnvironmentHasTheCommandWhichIgnoresAProxyAsKubectlDoes(TestCluster cluster) throws IOException {
        assumeTrue(cluster.isLocal());
        Path environment = cluster.clients().kubeconfig().resolveSibling("env");

        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String printed = Command.of("sh", "-ec", ". \"$0\"; unset no_proxy NO_PROXY; sandglass doctor", environment)
                    .env("HTTPS_PROXY", "http://127.0.0.1:" + deaf.getLocalPort())
                    .run()
                    .output();

            assertThat(printed).containsPattern("ok +CRDs");
        }
    }

    private static String nameIn(String summary) {
        return summary.split(" ", -1)[1];
    }
}
