package dev.sandglass.e2e.snapshot;

import static dev.sandglass.e2e.harness.Eventually.eventually;
import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.e2e.harness.AlsoOnOldStack;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.Lengthy;
import dev.sandglass.e2e.harness.Sentry;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.sandbox.SandboxHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Snapshots of files: what they hold, what they do to the source's clock, and who may restore them. */
@EndToEnd
@AlsoOnOldStack
@Lengthy
class FilesystemSnapshotIT {
    private static final String DESCRIBE =
            "stat -c '%n %F %a %u:%g %h %y' /made /made/* /tmp/note; cat /made/file; test ! -e /bin/vi";

    @Test
    void filesOfEachContainerComeBackUnderFreshProcessesForTwoGenerations(TestNamespace namespace) {
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                clock: {offset: -400d},
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, volumes: [{name: data, emptyDir: {}}],
                  initContainers: [{name: init, %1$s, command: [touch, /data/init], volumeMounts: [{name: data, mountPath: /data}]}],
                  containers: [
                    {name: main, %1$s, volumeMounts: [{name: data, mountPath: /data}],
                     command: [sh, -c, 'echo start >>/starts; until rm /exit 2>/dev/null; do sleep 0.2; done']},
                    {name: second, %1$s, stdin: true, securityContext: {runAsUser: 1000, readOnlyRootFilesystem: true}}]}}
                """.formatted(BUSYBOX));
        source.await("Running");
        String files = namespace.exec("source", "sh", "-ec", """
                mkdir -m 750 /made; echo text >/made/file; chown 12:34 /made/file; chmod 4711 /made/file
                ln /made/file /made/hard; ln -s file /made/soft; rm /bin/vi; touch /tmp/note /data/volume
                """ + DESCRIBE);
        namespace.execIn("source", "second", "touch", "/tmp/second");
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "files", "sandbox: source");
        assertThat(snapshot.status().sizeBytes())
                .as("bytes, without the image's")
                .isLessThan(100_000);
        namespace.kubectl("delete", "sbx", "source").output();

        SandboxHandle child = snapshot.restore("child", "clock: {start: '2040-01-01T00:00:00Z'}");

        child.await("Running");
        assertThat(child.year()).isEqualTo("2040");
        assertThat(child.pod().getSpec().getContainers())
                .allSatisfy(container -> assertThat(container.getImage()).contains("sha256:"));
        assertThat(namespace.exec("child", "sh", "-ec", DESCRIBE)).isEqualTo(files);
        assertThat(namespace.exec("child", "ls", "/data")).isEqualTo("init");
        assertThat(namespace.execIn("child", "second", "ls", "/tmp")).isEqualTo("second");
        awaitStarts(child, 2);

        // A restart begins from the snapshot again, as another pod's would from its image.
        namespace.exec("child", "touch", "/unsaved");
        // The container may end before this command does, and kill it.
        namespace.tryExec("child", "touch", "/exit");
        eventually("the container's restart")
                .until(() -> namespace
                        .tryExec("child", "test", "!", "-e", "/unsaved")
                        .succeeded());
        child.await("Running");
        awaitStarts(child, 2);

        SandboxHandle grandchild =
                SnapshotHandle.capture(namespace, "again", "sandbox: child").restore("grandchild", "");
        assertThat(grandchild.await("Running").has("clock")).isFalse();
        assertThat(grandchild.year()).isEqualTo(Year.now(ZoneOffset.UTC).toString());
        assertThat(namespace.exec("grandchild", "sh", "-ec", DESCRIBE)).isEqualTo(files);
        awaitStarts(grandchild, 3);
    }

    private static void awaitStarts(SandboxHandle sandbox, int count) {
        eventually(count + " starts")
                .untilAsserted(() -> assertThat(sandbox.namespace().exec(sandbox.name(), "cat", "/starts"))
                        .hasLineCount(count));
    }

    @Test
    void captureFreezesTheSourceUnlessItsOwnModeSaysOtherwise(TestNamespace namespace) throws IOException {
        SandboxHandle source = SandboxHandle.create(namespace, "source", Ticker.SPEC + ", clock: {offset: 1h}");
        source.await("Running");

        SnapshotHandle running =
                SnapshotHandle.capture(namespace, "running", "sandbox: source, clock: {pause: continue}");

        assertThat(running.status().clock().pause()).isEqualTo("continue");
        Guests.assertOffset(namespace, "source", Duration.ofHours(1));
        assertThat(Guests.statusSeconds(namespace, "source", "frozenSeconds")).isZero();

        SnapshotHandle frozen = SnapshotHandle.capture(namespace, "frozen", "sandbox: source");

        assertThat(frozen.status().clock().pause()).isEqualTo("freeze");
        eventually("the freeze to show")
                .until(() -> !Guests.statusSeconds(namespace, "source", "frozenSeconds")
                        .isZero());
        Guests.assertRunsAsReported(namespace, "source");

        SandboxHandle other = frozen.restore(
                "other", "command: [sh, -c, 'test -e /tmp/ticker && exit $CODE'], env: [{name: CODE, value: '7'}]");
        assertThat(other.await("PodFailed").path("exitCode").asInt()).isEqualTo(7);
        SnapshotHandle.create(namespace, "late", "sandbox: other").await("SourceEnded");
    }

    @Test
    void captureEndsBeforeALivenessProbeCouldKillItsSource(TestNamespace namespace) {
        SandboxHandle source = SandboxHandle.create(namespace, "source", """
                podTemplate: {spec: {terminationGracePeriodSeconds: 0, containers: [{name: main, %s, stdin: true,
                  livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 3600, failureThreshold: 3, periodSeconds: 1}}]}}
                """.formatted(BUSYBOX));
        source.await("Running");
        namespace.exec("source", "truncate", "-s", "200G", "/slow");

        assertThat(SnapshotHandle.create(namespace, "slow", "sandbox: source").await("CaptureFailed"))
                .contains("livenessProbe of the container main");

        assertThat(namespace.exec("source", "ls", "/slow")).isEqualTo("/slow");
    }

    @Test
    void deletingASnapshotCallsOffItsCapture(TestCluster cluster, TestNamespace namespace) {
        SandboxHandle.create(namespace, "source", BUSYBOX).await("Running");
        namespace.exec("source", "truncate", "-s", "250G", "/slow");
        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "slow", "sandbox: source");
        Sentry.of(cluster, namespace, "source").awaitMark("halted");

        snapshot.delete();

        eventually("the agent to give up")
                .until(() -> cluster.agent()
                        .logs()
                        .contains(namespace.name() + "/slow has failed: the SandboxSnapshot was deleted"));
        eventually("the source to run on")
                .until(() -> namespace.tryExec("source", "rm", "/slow").succeeded());
        SnapshotHandle.capture(namespace, "slow", "sandbox: source");
    }

    @ParameterizedTest
    @CsvSource({"true, pod was deleted during the capture", "false, sandbox crashed"})
    void captureWhoseSourceEndsSaysSo(boolean deleted, String cause, TestCluster cluster, TestNamespace namespace) {
        SandboxHandle.create(namespace, "source", BUSYBOX).await("Running");
        namespace.exec("source", "truncate", "-s", "250G", "/slow");
        SnapshotHandle snapshot = SnapshotHandle.create(namespace, "slow", "sandbox: source");
        Sentry sentry = Sentry.of(cluster, namespace, "source");
        sentry.awaitMark("halted");

        if (deleted) {
            namespace.kubectl("delete", "sbx", "source").output();
        } else {
            sentry.kill();
        }

        assertThat(snapshot.await("CaptureFailed")).contains(cause).doesNotContain("archive");
    }

    /** The hole is larger than a snapshot may be. {@code GvisorFilesTest} has one of 100 GiB, on a machine at rest. */
    @Test
    @Slow
    void plantedLinksDevicesAndHolesStayInTheGuest(TestCluster cluster, TestNamespace namespace) {
        String marker = "planted-" + namespace.name();
        SandboxHandle.create(namespace, "source", BUSYBOX).await("Running");
        String describe = "stat -c '%N %F %s %t:%T' /root-link /up /device /sparse /" + marker + " /tmp/" + marker;
        String planted = namespace.exec("source", "sh", "-ec", """
                ln -s / /root-link; ln -s ../../../../../../../.. /up; mknod /device b 254 0
                echo guest >/root-link/%1$s; echo guest >/up/tmp/%1$s; mv /bin/vi /etc/..vi
                echo end | dd of=/sparse bs=1 seek=10737418240 2>/dev/null
                """.formatted(marker) + describe);

        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "planted", "sandbox: source");
        snapshot.restore("copy", "").await("Running");

        assertThat(namespace.exec("copy", "sh", "-ec", describe))
                .isEqualTo(planted)
                .contains("10737418244");
        assertThat(snapshot.status().sizeBytes()).isLessThan(100_000);
        String node = snapshot.status().nodeName();
        String escaped =
                "ls -d /%1$s /tmp/%1$s 2>/dev/null; find %2$s ! -type f ! -type d; find /var/lib /run -name %1$s -o -name root-link 2>/dev/null; true"
                        .formatted(marker, snapshot.folder());
        assertThat(cluster.onNode(node, "sh", "-c", escaped).output()).isEmpty();
        String diskUse = "find /var/lib -name '.gvisor.filestore.*' -printf '%k\\n' 2>/dev/null || true";
        assertThat(cluster.sh(node, diskUse).lines())
                .isNotEmpty()
                .allSatisfy(kibibytes -> assertThat(Long.parseLong(kibibytes)).isLessThan(4 << 20));
    }

    @Test
    void onlyItsOwnNamespaceRestoresASnapshot(TestCluster cluster, TestNamespace namespace) {
        SandboxHandle.create(namespace, "source", BUSYBOX).await("Running");
        namespace.exec("source", "touch", "/secret");
        SnapshotHandle snapshot = SnapshotHandle.capture(namespace, "private", "sandbox: source");
        String pod = """
                ---
                {apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}},
                 spec: {runtimeClassName: gvisor-sandglass, nodeName: %s, containers: [{name: main, %s, stdin: true}]}}
                """;
        String node = snapshot.status().nodeName();
        String byName = "sandglass.dev/restore-from: private";

        namespace.apply(pod.formatted("own", byName, node, BUSYBOX));
        try (TestNamespace other = cluster.newNamespace("other")) {
            other.apply(pod.formatted("name", byName, node, BUSYBOX)
                    + pod.formatted(
                            "uid",
                            byName + ", sandglass.dev/restore-uid: "
                                    + snapshot.get().getMetadata().getUid(),
                            node,
                            BUSYBOX)
                    + pod.formatted(
                            "path", "sandglass.dev/restore-from: ../" + namespace.name() + "/private", node, BUSYBOX));

            new SnapshotHandle(other, "private").restore("sandbox", "").await("WaitingForSnapshot");
            Map.of("name", "has no SandboxSnapshot private", "uid", "with the UID", "path", "own namespace")
                    .forEach((name, cause) -> {
                        other.awaitEventSaying(name, cause);
                        assertThat(other.tryExec(name, "true").succeeded()).isFalse();
                    });
        }
        namespace.awaitPod("own");
        assertThat(namespace.exec("own", "ls", "/secret")).isEqualTo("/secret");
    }

    @Test
    void specPassesOnNoClockAndCannotChange(TestNamespace namespace) {
        Map.of(
                        "clock: {offset: 1h}", "never passes on a clock",
                        "clock: {start: '2030-01-01T00:00:00Z'}", "never passes on a clock",
                        "type: memory, clock: {pause: freeze}", "filesystem",
                        "type: disk", "spec.type")
                .forEach((fields, cause) -> assertThat(namespace
                                .tryApply(SnapshotHandle.manifest("bad", "sandbox: a, " + fields))
                                .stderr())
                        .contains(cause));
        SnapshotHandle.create(namespace, "good", "sandbox: a");

        assertThat(namespace
                        .tryApply(SnapshotHandle.manifest("good", "sandbox: b"))
                        .stderr())
                .contains("is immutable");
    }
}
