package dev.sandglass.e2e.programs;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.harness.Guests.PROGRAMS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.local.Stack;
import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import dev.sandglass.e2e.snapshot.SnapshotHandle;
import org.junit.jupiter.api.Test;

/** What programs take for granted in any pod. */
@EndToEnd
@AlsoOnOldStack
class SurroundingsIT {
    private static final String LIMITS =
            "cat /sys/fs/cgroup/memory/memory.limit_in_bytes /sys/fs/cgroup/cpu/cpu.cfs_quota_us";
    private static final long MIB = 1 << 20;
    private static final long OVERHEAD = 48 * MIB;

    @Test
    void eachContainerSeesItsLimitsAndAllShareOneDevShmThatMemoryKeeps(TestNamespace namespace) {
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                clock: {start: '2001-01-01T00:00:00Z'}, podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [
                  {name: main, %1$s, resources: {limits: {memory: 128Mi, cpu: 500m}, requests: {cpu: 10m}},
                    command: [sh, -c, '%2$s >/at-start; exec sleep 1d']},
                  {name: side, %1$s, resources: {limits: {memory: 64Mi, cpu: 400m}, requests: {cpu: 10m}},
                    command: [sleep, 1d]}]}}
                """.formatted(PROGRAMS, LIMITS));
        source.await("Running");

        eventually("the first program's look at its limits")
                .until(
                        () -> namespace.tryExec("source", "cat", "/at-start").stdout(),
                        (128 * MIB + "\n50000\n")::equals);
        assertThat(namespace.execIn("source", "side", "sh", "-c", LIMITS)).isEqualTo(64 * MIB + "\n40000");
        assertThat(totalMemory(source)).isEqualTo(192 * MIB + OVERHEAD);
        namespace.exec("source", "sh", "-c", "echo kept >/dev/shm/closed; sleep 1d >/dev/shm/open 2>&1 </dev/null &");
        String shared = "cat /dev/shm/closed; date -ur /dev/shm/closed +%F; stat -c %a /dev/shm";
        assertThat(namespace.execIn("source", "side", "sh", "-c", shared)).isEqualTo("kept\n2001-01-01\n1777");

        SandboxHandle copy = SnapshotHandle.capture(namespace, "saved", "sandbox: source, type: memory")
                .restore("copy", "resources: {limits: {memory: 256Mi, cpu: 700m}, requests: {cpu: 10m}}");

        String address = copy.await("Running").path("podIP").asText();
        assertThat(namespace.exec("copy", "sh", "-c", shared)).isEqualTo("kept\n2001-01-01\n1777");
        namespace.exec("copy", "sh", "-c", "echo new >/dev/shm/later");
        assertThat(namespace.execIn("copy", "side", "cat", "/dev/shm/later")).isEqualTo("new");
        assertThat(namespace.exec("copy", "sh", "-c", LIMITS)).isEqualTo(256 * MIB + "\n70000");
        assertThat(totalMemory(copy)).isEqualTo(320 * MIB + OVERHEAD);
        assertThat(namespace.exec("copy", "sh", "-c", "hostname; hostname -i")).isEqualTo("copy\n" + address);
    }

    private static long totalMemory(SandboxHandle sandbox) {
        String kibibytes = sandbox.namespace().exec(sandbox.name(), "awk", "/MemTotal/ {print $2}", "/proc/meminfo");
        return Long.parseLong(kibibytes) << 10;
    }

    @Test
    void tmpHoldsMoreThanTheMemoryLimitOnTheGuestsClock(TestNamespace namespace) {
        Guests.start(namespace, "small", "resources: {limits: {memory: 32Mi}}, clock: {start: '2001-01-01T00:00:00Z'}");

        String written = namespace.exec("small", "sh", "-ec", """
                for part in $(seq 12); do dd if=/dev/zero of=/tmp/$part bs=1M count=10 conv=fsync 2>/dev/null; done
                cat /tmp/* | wc -c; date -ur /tmp/12 +%F; stat -c %a /tmp""");

        assertThat(written).isEqualTo(120 * MIB + "\n2001-01-01\n1777");
    }

    @Test
    @Slow
    void tmpCountsAsEphemeralStorage(TestNamespace namespace) {
        Guests.start(namespace, "full", "resources: {limits: {ephemeral-storage: 20Mi}}");

        namespace.tryExec("full", "dd", "if=/dev/zero", "of=/tmp/big", "bs=1M", "count=40", "conv=fsync");

        namespace.awaitEventSaying("full", "ephemeral", "20Mi");
    }

    @Test
    void tmpStaysWritableOnAReadOnlyRootAndSetuidObeysThePod(TestNamespace namespace) {
        SandboxHandle.create(namespace, "pod", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [
                  {name: open, %1$s, command: [sleep, 1d]},
                  {name: shut, %1$s, command: [sleep, 1d], securityContext: {allowPrivilegeEscalation: false}},
                  {name: fixed, %1$s, command: [sleep, 1d], securityContext: {readOnlyRootFilesystem: true}}]}}
                """.formatted(PROGRAMS)).await("Running");
        String asNobody = "chmod u+s /bin/ordinary; su nobody -s /bin/sh -c 'ordinary euid'";

        assertThat(namespace.execIn("pod", "fixed", "sh", "-c", "echo text >/tmp/a; cat /tmp/a"))
                .isEqualTo("text");
        assertThat(namespace.execIn("pod", "shut", "sh", "-c", asNobody)).isEqualTo("65534");
        assertThat(namespace.execIn("pod", "open", "sh", "-c", asNobody))
                .isEqualTo(TestCluster.stack() == Stack.OLD ? "65534" : "0");
    }
}
