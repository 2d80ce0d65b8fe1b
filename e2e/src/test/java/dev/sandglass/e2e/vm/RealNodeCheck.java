package dev.sandglass.e2e.vm;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.local.Stack;
import dev.sandglass.devtool.tools.Tool;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import dev.sandglass.e2e.snapshot.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * What needs a node with real systemd and cgroup v2, from the install to the uninstall. Only {@code make test-vm} runs it.
 *
 * <p>The controller has another node, so it watches the reboots as it would in a real cluster.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class RealNodeCheck {
    private static final Duration OFFSET = Duration.ofDays(400);
    private static final String TICKER = Guests.PROGRAMS + ", command: [ticker], clock: {offset: +400d}";

    private TestCluster cluster;
    private TestNamespace namespace;
    private RealNode node;
    private String originalConfig;

    @RegisterExtension
    final AfterTestExecutionCallback describeFailure = context ->
            context.getExecutionException().ifPresent(failure -> System.out.println(cluster.describe(namespace)));

    @BeforeAll
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void bootAndInstall() throws IOException {
        cluster = TestCluster.startBare("vm", List.of(Stack.CURRENT, Stack.VM));
        node = new RealNode(cluster, "node2");
        namespace = cluster.newNamespace("vm");
        originalConfig = node.sh("cat " + RealNode.CONFIG);
        try (Images images = new Images(cluster.project(), cluster.clients().tools())) {
            cluster.load(images.programs());
            cluster.load(images.sandglass());
        }
        cluster.upgrade(
                "controller.nodeSelector.kubernetes\\.io/hostname=node1",
                "agent.nodeSelector.kubernetes\\.io/hostname=" + node.name());
        eventually("the node to take sandboxes").until(node::get, found -> node.takesSandboxes());
    }

    @AfterAll
    void removeCluster() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @Order(1)
    void installRestartsContainerdOnceAndKeepsItsCgroupDriver() {
        assertThat(node.sh("cat /proc/1/comm; stat --file-system --format=%T /sys/fs/cgroup"))
                .isEqualTo("systemd\ncgroup2fs");
        assertThat(node.get().getStatus().getNodeInfo().getContainerRuntimeVersion())
                .matches("containerd://v?2\\..*");
        assertThat(node.containerdStarts()).isEqualTo(2);
        assertThat(node.sh("containerd config dump | sed -n '/runtimes.sandglass.options/,/^$/p'"))
                .contains("SystemdCgroup = true");
    }

    @Test
    @Order(2)
    void guestReadsItsOwnClock() {
        node.assertOffset(running("ticker", TICKER), OFFSET);
    }

    @Test
    @Order(3)
    void freezeIsLeftOutOfTheGuestsClock() {
        SandboxHandle sandbox = running("frozen", TICKER);
        Guests.pause(namespace, "frozen");
        Instant paused = node.now();
        assertThat(Sentry.of(cluster, namespace, "frozen").isPaused()).isTrue();
        Instant held = eventually("the freeze to last").until(node::now, now -> now.isAfter(paused.plusSeconds(30)));
        Guests.resume(namespace, "frozen");

        Duration frozen = Guests.statusSeconds(namespace, "frozen", "frozenSeconds");
        assertThat(frozen).isGreaterThan(Duration.between(paused, held));
        node.assertOffset(sandbox, OFFSET.minus(frozen));
        delete(sandbox);
    }

    @Test
    @Order(4)
    void filesAreRestoredOnAnotherClock() {
        running("ticker", TICKER);
        namespace.exec("ticker", "sh", "-c", "echo saved >/saved");

        SandboxHandle restored = SnapshotHandle.capture(namespace, "files", "sandbox: ticker, type: filesystem")
                .restore("from-files", "clock: {offset: +5d}");

        restored.await("Running");
        assertThat(namespace.exec("from-files", "cat", "/saved")).isEqualTo("saved");
        node.assertOffset(restored, Duration.ofDays(5));
        delete(restored);
    }

    @Test
    @Order(5)
    void memoryIsRestoredOnAnotherClock() {
        Ticker before = Ticker.next(running("ticker", TICKER));

        SandboxHandle restored = SnapshotHandle.capture(namespace, "memory", "sandbox: ticker, type: memory")
                .restore("from-memory", "clock: {offset: -30d}");

        restored.await("Running");
        Instant earliest = node.now();
        Ticker after = Ticker.next(restored);
        assertThat(after.wall().plus(Duration.ofDays(30))).isBetween(earliest, node.now());
        after.assertGoesOnFrom(before);
        delete(restored);
    }

    @Test
    @Order(6)
    void memoryLimitKillsAGreedyCommandAloneAndAGreedyFirstProcessWithItsSandbox() {
        SandboxHandle sandbox = running("greedy", Guests.PROGRAMS + """
                , resources: {limits: {memory: 128Mi}},
                command: [sh, -c, 'until test -e /grow; do sleep 1; done; exec ticker 512']""");
        String uid = sandbox.pod().getMetadata().getUid().replace('-', '_');
        namespace.exec("greedy", "dd", "if=/dev/zero", "of=/dev/null", "bs=32M", "count=1");
        assertThat(namespace.exec(
                        "greedy",
                        "sh",
                        "-c",
                        "grep MemTotal /proc/meminfo; cat /sys/fs/cgroup/memory/*.limit_in_bytes"))
                .contains((176 << 10) + " kB", Integer.toString(128 << 20));
        Result command = namespace.tryExec("greedy", "ordinary", "hold", "512");
        assertThat(command.exitCode()).isEqualTo(137);
        assertThat(command.stderr()).contains("out of memory");
        eventually("the pod's own limit to be back")
                .until(
                        () -> node.sh("cat " + node.sliceOf(sandbox) + "/memory.max"),
                        Integer.toString(176 << 20)::equals);

        namespace.tryExec("greedy", "touch", "/grow");

        JsonNode status = sandbox.await("OutOfMemory");
        assertThat(node.sh("dmesg | grep oom-kill:")).containsPattern("CONSTRAINT_MEMCG.*oom_memcg=[^,]*pod" + uid);
        assertThat(status.path("exitCode").asInt()).isEqualTo(137);
        assertThat(SandboxHandle.condition(status, "Ready", "message")).contains("out of memory");
        delete(sandbox);
    }

    @Test
    @Order(7)
    void guestThatWantsTwoCoresIsHeldToItsCpuLimit() {
        SandboxHandle sandbox = running("busy", Guests.PROGRAMS + """
                , resources: {limits: {cpu: 500m}},
                command: [sh, -c, 'until test -e /spin; do sleep 1; done; for i in 1 2; do while :; do :; done & done; wait']""");
        String slice = node.sliceOf(sandbox);
        namespace.exec("busy", "touch", "/spin");

        CpuUse first = CpuUse.of(node, slice);
        CpuUse last = eventually("the guest to use ten seconds of CPU")
                .pollInterval(Duration.ofSeconds(5))
                .until(() -> CpuUse.of(node, slice), use -> use.seconds() > first.seconds() + 10);

        assertThat(last.throttlings()).isGreaterThan(first.throttlings());
        assertThat((last.seconds() - first.seconds()) / (last.uptimeAfter() - first.uptimeBefore()))
                .as("cores in use")
                .isLessThan(0.55);
        assertThat(node.cgroupsOfSandboxes())
                .anyMatch(cgroup -> cgroup.startsWith(slice))
                .allMatch(cgroup -> cgroup.matches("/sys/fs/cgroup/kubepods.slice/.*-pod.*\\.slice/.*\\.scope"));
        delete(sandbox);
    }

    @Test
    @Order(8)
    void guestOutlivesARestartOfContainerd() {
        SandboxHandle sandbox = running("ticker", TICKER);
        Ticker before = Ticker.next(sandbox);

        node.sh("systemctl daemon-reload; systemctl restart containerd");

        eventually("an exec").until(() -> namespace.tryExec("ticker", "true").succeeded());
        Ticker.next(sandbox).assertGoesOnFrom(before);
        // The capture of its files has frozen it.
        node.assertOffset(sandbox, OFFSET.minus(Guests.statusSeconds(namespace, "ticker", "frozenSeconds")));
    }

    @Test
    @Order(9)
    void sandboxesComeBackAfterAReboot() {
        rebootWithSandboxes();

        assertThat(node.containerdStarts()).isEqualTo(1);
    }

    /** As on EKS with Amazon Linux 2023. */
    @Test
    @Order(10)
    void sandboxesComeBackAfterARebootThatWritesContainerdsFileAnew() {
        cluster.onNode(node.name(), "tee", "/etc/containerd/at-boot")
                .input(originalConfig + "\n")
                .output();
        node.sh("""
                printf '%%s\\n' '[Unit]' Before=containerd.service '[Service]' Type=oneshot RemainAfterExit=yes \\
                  'ExecStart=cp /etc/containerd/at-boot %s' >/etc/systemd/system/configure.service
                systemctl add-wants multi-user.target configure.service""".formatted(RealNode.CONFIG));

        rebootWithSandboxes();

        assertThat(node.containerdStarts()).isEqualTo(2);
    }

    /** containerd does not start with the new file, so no agent can either. */
    @Test
    @Order(11)
    void timerPutsTheFileBackAfterAnAgentThatDiedWhileItInstalled() {
        cluster.onNode(node.name(), "tee", "/root/trap.sh")
                .input("""
                cd /root
                if grep -q 'BEGIN sandglass' %1$s; then
                  [ ! -e put-back ] || exit 0
                  grep -ls 'agent[.]jar' /proc/[0-9]*/cmdline | cut -d / -f 3 | xargs -r sh -c 'kill -9 "$@"; touch killed' sh
                  exit 1
                fi
                [ ! -e killed ] || cp %1$s put-back
                """.formatted(RealNode.CONFIG))
                .output();

        node.sh("""
                mkdir /etc/systemd/system/containerd.service.d
                printf '[Service]\\nExecStartPre=sh /root/trap.sh\\n' >/etc/systemd/system/containerd.service.d/trap.conf
                systemctl daemon-reload
                systemctl stop containerd
                cp /etc/containerd/at-boot %s
                systemctl start containerd""".formatted(RealNode.CONFIG));

        node.awaitFile("/root/killed");
        assertThat(node.sh("systemctl is-active sandglass-way-back.timer")).isEqualTo("active");
        node.awaitFile("/root/put-back");
        assertThat(node.sh("cat /root/put-back")).isEqualTo(originalConfig);
        node.assertOffset(running("afterwards", TICKER), OFFSET);
    }

    @Test
    @Order(12)
    void documentedUninstallLeavesTheNodeAsItWas(
            @From(page = "docs/nodes.md", with = "helm uninstall") Example uninstall) {
        namespace.kubectl("delete", "sbx,sandboxsnapshots", "--all").output();
        eventually("the pods to go")
                .until(() -> namespace
                        .kubectl("get", "pods", "--output=name")
                        .output()
                        .isEmpty());
        Tools tools = cluster.clients().tools();

        Command.of("bash", "-ec", uninstall.text())
                .in(cluster.project().root())
                .env("KUBECONFIG", cluster.clients().kubeconfig())
                .env(
                        "PATH",
                        "%s:%s:%s"
                                .formatted(
                                        tools.path(Tool.HELM).getParent(),
                                        tools.path(Tool.KUBECTL).getParent(),
                                        System.getenv("PATH")))
                .timeout(Duration.ofMinutes(15))
                .output();

        assertThat(node.sh("cat " + RealNode.CONFIG)).isEqualTo(originalConfig);
        assertThat(node.sh("ls /var/lib /run; systemctl list-units --all")).doesNotContainPattern("(?m)^\\W*sandglass");
        assertThat(node.takesSandboxes()).isFalse();
        assertThat(node.sh("systemctl restart containerd; containerd config dump"))
                .contains("runtimes.runc")
                .doesNotContain("runtimes.sandglass");
    }

    private void rebootWithSandboxes() {
        SandboxHandle plain = running("ticker", TICKER);
        SandboxHandle paused = SandboxHandle.create(namespace, "paused", TICKER + ", state: Paused");
        Guests.awaitPhase(namespace, "paused", Phase.PAUSED);
        int plainStarts = plain.get().at("/status/starts").asInt();
        int pausedStarts = paused.get().at("/status/starts").asInt();

        node.reboot();

        awaitNewStart(plain, plainStarts, "Running");
        awaitNewStart(paused, pausedStarts, "Paused");
        node.assertOffset(plain, OFFSET);
    }

    /** {@code Failed} is final, so one that has come back has never been that. */
    private static void awaitNewStart(SandboxHandle sandbox, int earlierStarts, String phase) {
        JsonNode status = eventually(sandbox.name() + " to start again")
                .until(
                        () -> sandbox.get().path("status"),
                        found -> found.has("finishedAt")
                                || (found.path("starts").asInt() > earlierStarts
                                        && found.path("phase").asText().equals(phase)));
        assertThat(status.path("phase").asText()).as(status.toString()).isEqualTo(phase);
    }

    private SandboxHandle running(String name, String spec) {
        SandboxHandle sandbox = SandboxHandle.create(namespace, name, spec.replace('\n', ' '));
        sandbox.await("Running");
        return sandbox;
    }

    private void delete(SandboxHandle sandbox) {
        namespace.kubectl("delete", "sbx", sandbox.name(), "--wait=false").output();
    }

    /** What a cgroup has used, read between two readings of the node's uptime. */
    private record CpuUse(double uptimeBefore, double seconds, long throttlings, double uptimeAfter) {
        static CpuUse of(RealNode node, String cgroup) {
            List<String> lines = node.sh("""
                            cut -d ' ' -f 1 /proc/uptime
                            sed -n 's/^usage_usec //p' %1$s/cpu.stat
                            cat $(find %1$s -name cpu.stat) | awk '/^nr_throttled / {sum += $2} END {print sum}'
                            cut -d ' ' -f 1 /proc/uptime""".formatted(cgroup)).lines().toList();
            return new CpuUse(
                    Double.parseDouble(lines.get(0)),
                    Double.parseDouble(lines.get(1)) / 1e6,
                    Long.parseLong(lines.get(2)),
                    Double.parseDouble(lines.get(3)));
        }
    }
}
