package dev.sandglass.e2e.docs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Follows each guide from its first step to its last, as written. */
@EndToEnd
@Slow
@Lengthy
class GuidesIT {
    private static final String SKIP = "docs/guides/skip-time.md";
    private static final String SYSTEM = "docs/guides/whole-system.md";
    private static final String SERVICE = "docs/guides/test-a-service.md";
    private static final String AGENTS = "docs/guides/evaluate-agents.md";
    private static final String RESTORE = "docs/guides/prepare-and-restore.md";
    private static final String GITOPS = "docs/guides/gitops.md";

    @Test
    void readmesSleeperWakesOnTheWay(@From(page = "README.md", with = "clock advance") Example skip, UserShell user) {
        assertThat(skip.type(user).get(2)).isEqualTo("2028-02-01");
    }

    @Test
    void skippedDayRunsEveryJobAndASkippedMonthEndsTheTrial(
            @From(page = SKIP, with = "kind: Sandbox") Example manifest,
            @From(page = SKIP, with = "kubectl apply") Example create,
            @From(page = SKIP, with = "--step 1m") Example step,
            @From(page = SKIP, with = "advance billing 30d") Example jump,
            @From(page = SKIP, with = "clock rate") Example speedUp,
            @From(page = SKIP, with = "clock set") Example set,
            @From(page = SKIP, with = "kubectl patch") Example patch,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        manifest.saveAs("billing.yaml", user);
        create.type(user);

        // On a busy machine, a job may need more than the default second.
        assertThat(step.replace("--step 1m", "--step 1m --step-timeout 1m").type(user))
                .endsWith("144", "invoice of 2028-02-01");
        assertThat(jump.type(user)).endsWith("the trial has ended");
        speedUp.type(user);
        assertThat(set.type(user)).endsWith("2027-12-24");
        assertThat(patch.type(user).get(2)).isEqualTo("2027-12-31");
        assertNothingIsLeft(namespace);
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void subscriptionRenewsTwiceInTwoSkippedMonths(
            @From(page = SYSTEM, with = "kubectl apply") Example create,
            @From(page = SYSTEM, with = "--step 6h") Example skip,
            @From(page = SYSTEM, with = "--clock-follow") Example join,
            @From(page = SYSTEM, with = "kubectl delete") Example cleanUp,
            UserShell user,
            TestCluster cluster,
            TestNamespace namespace)
            throws IOException {
        // It has the same Debian packages as the makers' image, which no test can pull.
        try (Images images = new Images(cluster.project(), Tools.ofUser())) {
            cluster.load(images.workbench("docker.io/library/postgres:17"));
        }
        Files.createSymbolicLink(
                user.home().resolve("examples"), cluster.project().resolve("examples"));

        assertThat(create.type(user)).endsWith("2028-01-31", "2028-01-31");
        // On a busy machine, a job may need more than the default second.
        assertThat(skip.replace("--step 6h", "--step 6h --step-timeout 1m").type(user))
                .endsWith("acme: due 2028-02-29, issued 2028-02-29\nacme: due 2028-03-31, issued 2028-03-31");
        List<Pod> pods = namespace.client().pods().list().getItems();
        assertThat(pods)
                .hasSize(4)
                .allMatch(pod -> pod.getStatus().getContainerStatuses().get(0).getRestartCount() == 0);
        assertThat(pods.stream().map(pod -> pod.getSpec().getNodeName()).distinct())
                .hasSize(Math.min(2, cluster.nodes().size()));
        assertThat(join.type(user)).endsWith("2028-03-31");
        cleanUp.type(user);
        assertNothingIsLeft(namespace);
    }

    @Test
    void licenceExpiresAndTheNightlyJobRuns(
            @From(page = SERVICE, with = "kind: Sandbox") Example manifest,
            @From(page = SERVICE, with = "kubectl apply") Example before,
            @From(page = SERVICE, with = "2030-06-01") Example after,
            @From(page = SERVICE, with = "podIP") Example fromAnotherPod,
            @From(page = SERVICE, with = "23:55:00") Example midnight,
            UserShell user)
            throws IOException {
        manifest.saveAs("licence.yaml", user);

        assertThat(before.type(user)).endsWith("valid");
        assertThat(after.type(user)).endsWith("expired");
        assertThat(user.bash(fromAnotherPod.text()).output()).isEqualTo("expired");
        assertThat(Example.date(midnight.type(user).get(2))).isBetween("2030-01-01T00:00:00Z", "2030-01-01T00:02:00Z");
    }

    @Test
    void eachTaskGetsACleanSandboxOnOneDate(
            @From(page = AGENTS, with = "kind: SandboxPool") Example manifest,
            @From(page = AGENTS, with = "kubectl apply") Example create,
            @From(page = AGENTS, with = "--name trial") Example lease,
            @From(page = AGENTS, with = "podName") Example byPodName,
            @From(page = AGENTS, with = "set -eu") Example script,
            @From(page = AGENTS, with = "xargs") Example batch,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        manifest.saveAs("exam.yaml", user);
        script.saveAs("evaluate.sh", user);

        create.type(user);
        assertThat(lease.type(user)).endsWith("2024-11-05");
        assertThat(namespace.tryExec("trial", "true").stderr()).contains("not found");
        assertThat(byPodName.type(user)).startsWith("2024-11-05");
        assertThat(batch.type(user).get(0).lines())
                .containsExactly(
                        "task-1 answered 2024-11-06",
                        "task-2 answered 2024-11-07",
                        "task-3 answered 2024-11-08",
                        "task-4 answered 2024-11-09");
        assertNothingIsLeft(namespace);
    }

    @Test
    void copiesHaveThePreparedStateAndTheirOwnDates(
            @From(page = RESTORE, with = "--name workshop") Example prepare,
            @From(page = RESTORE, with = "--type memory") Example capture,
            @From(page = RESTORE, with = "2040-01-01") Example restore,
            @From(page = RESTORE, with = "kind: SandboxPool") Example pool,
            @From(page = RESTORE, with = "--pool copies") Example lease,
            @From(page = RESTORE, with = "--name past") Example editInThePast,
            @From(page = RESTORE, with = "touch -t") Example editAfterTheFix,
            @From(page = RESTORE, with = "pool/copies") Example cleanUp,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        pool.saveAs("copies.yaml", user);
        prepare.type(user);
        capture.type(user);

        assertThat(restore.type(user)).containsExactly("hello\n2040-01-01", "hello\n2050-01-01");
        assertThat(lease.type(user)).endsWith("hello\n2035-01-01");
        assertThat(editInThePast.type(user)).endsWith("up to date");
        assertThat(editAfterTheFix.type(user)).endsWith("rebuild");
        cleanUp.type(user);
        assertNothingIsLeft(namespace);
    }

    @Test
    void editsOfTheManifestReachNewLeases(
            @From(page = GITOPS, with = "kind: SandboxPool") Example manifest,
            @From(page = GITOPS, with = "kubectl wait") Example sync,
            @From(page = GITOPS, with = "kubectl diff") Example diff,
            @From(page = GITOPS, with = "2032-02-29") Example newDate,
            @From(page = GITOPS, with = "fixture-v2") Example newData,
            UserShell user,
            TestNamespace namespace)
            throws IOException {
        manifest.saveAs("testers.yaml", user);

        assertThat(sync.type(user)).endsWith("fixture-v1\n2028-02-29");
        eventually("no drift").ignoreExceptions().untilAsserted(() -> diff.type(user));
        assertThat(newDate.type(user)).endsWith("2032-02-29");
        assertThat(newData.type(user).get(2)).isEqualTo("fixture-v2");
        user.bash("kubectl delete -f testers.yaml").output();
        assertNothingIsLeft(namespace);
    }

    private static void assertNothingIsLeft(TestNamespace namespace) {
        eventually("the guide's resources to go")
                .untilAsserted(() -> assertThat(namespace.names("sandglass")).isEmpty());
    }
}
