package dev.sandglass.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.FakeCluster.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
    private final FakeCluster cluster;

    ArgumentsTest(@TempDir Path folder) throws IOException {
        cluster = new FakeCluster(folder);
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            create                                  | {image: "busybox:stable"}
            create --clock-offset -2592000          | {image: "busybox:stable", clock: {offset: -30d, pause: freeze}}
            create --image=a --clock-offset=+1h30m  | {image: a, clock: {offset: 1h30m, pause: freeze}}
            create --image a --clock-offset -P400D  | {image: a, clock: {offset: -400d, pause: freeze}}
            create --image a --clock-offset -1h     | {image: a, clock: {offset: -1h, pause: freeze}}
            create --image a --clock-start 2025-03-01T05:30+05:30 --clock-pause Continue \
                                                    | {image: a, clock: {start: "2025-03-01T00:00:00Z", pause: continue}}
            create --image a --clock-rate 0.5       | {image: a, clock: {rate: 0.5}}
            create --snapshot base --clock-continue | {from: {snapshot: base}, clock: {onRestore: Continue}}
            create --image a --clock-time-zone europe/berlin --clock-start 2028-03-26T00:00 \
                | {image: a, clock: {start: "2028-03-25T23:00:00Z", pause: freeze, timeZone: Europe/Berlin}}
            create --pool shells --clock-offset 1d --clock-rate 60 | {from: {pool: shells}, clock: {offset: 1d, rate: 60}}
            create --snapshot sbxsnap/base          | {from: {snapshot: base}}
            create --pool shells --ttl 90s          | {from: {pool: shells}, ttl: 1m30s, deleteAfterFinished: 1h}
            create --image a --ttl 8h -- job        | {image: a, command: [job], ttl: 8h, deleteAfterFinished: 8h}
            create --image a --no-network           | {image: a, network: None}
            create --image a -e A=1 -e B= -e A=x=y  | {image: a, env: [{name: B, value: ""}, {name: A, value: x=y}]}
            create --image a -- echo -n @f $$ $(A) --   | {image: a, command: [echo, -n, "@f", "$$$", "$$(A)", "--"]}
            create --image a --requests cpu=500m,memory=1Gi --limits cpu=1 --limits cpu=2 \
                | {image: a, resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {cpu: "2"}}}
            create --snapshot base --network internet | {from: {snapshot: base}, network: Internet}
            create --pool shells --port web=80      | {from: {pool: shells}, ports: [{port: 80, name: web}]}
            create --image a --port 80 --port dns=53:5353/udp \
                | {image: a, ports: [{port: 80}, {name: dns, port: 53, targetPort: 5353, protocol: UDP}]}
            create --image a --volume workspace=1Gi --volume data=2G:/var/a:b | {image: a, volumeClaimTemplates: [ \
                {metadata: {name: workspace}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}, \
                {metadata: {name: data}, mountPath: "/var/a:b", \
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2G}}}}]}
            create --fork box --clock-continue --port 80 | {from: {sandbox: box}, clock: {onRestore: Continue}, ports: [{port: 80}]}
            pool create p --size 3                  | {image: "busybox:stable", size: 3}
            pool create p --size 53 --warm 8 --idle frozen --image a --clock-offset -30d -e A=1 --port 80 --no-network -- job \
                | {image: a, size: 53, warm: 8, idle: Frozen, clock: {offset: -30d, pause: freeze}, command: [job], \
                   env: [{name: A, value: "1"}], ports: [{port: 80}], network: None}
            pool create p --size 2 --snapshot base --limits memory=1Gi \
                | {from: {snapshot: base}, size: 2, resources: {limits: {memory: 1Gi}}}
            run --pool shells -e A=1 -- env         | {from: {pool: shells}, onPodLost: Fail, startTimeout: 15m, \
                                                       ttl: 10m, deleteAfterFinished: 10m}
            run --image a --timeout 1m -- date      | {image: a, command: [sh], onPodLost: Fail, startTimeout: 11m, \
                                                       ttl: 10m, deleteAfterFinished: 10m}
            """)
    void optionsBecomeTheSpec(String words, String spec) {
        cluster.answer(FakeCluster.RESOURCES + "sandboxsnapshots/base", "{}");
        cluster.answer(FakeCluster.RESOURCES + "sandboxes/box", "{}");
        cluster.refuse(FakeCluster.RESOURCES + "sandboxpools/shells", 403, "you cannot get pools");

        cluster.run(words);

        assertThat(cluster.requests())
                .filteredOn(request -> request.method().equals("POST"))
                .extracting(request -> FakeCluster.yaml(request.body()).get("spec"))
                .containsExactly(FakeCluster.yaml(spec));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            create --clock-offset 3months                              |   2 | --clock-offset "3months"
            create --clock-offset -100y                                |   2 | 1970
            create --clock-start 2025-03-01T00:00                      |   2 | no time zone
            create --clock-offset 1d --clock-start 2025-03-01T00:00Z   |   2 | --clock-
            create --clock-offset -30 days                             |   2 | write --clock-offset "-30 days"
            create --clock-offset=-1h 30 min --name a                  |   2 | write --clock-offset "-1h 30 min"
            create --clock-offset 3 months                             |   2 | write --clock-offset "3 months"
            create --clock-start 2025-03-01 09:00 -05:00               |   2 | write --clock-start "2025-03-01 09:00 -05:00"
            create --clock-start 2025-03-01 09:00 UTC -- sh            |   2 | write --clock-start "2025-03-01 09:00 UTC"
            create --ttl 2 hours                                       |   2 | write --ttl "2 hours"
            create --ttl 90 job                                        |   2 | "job" is out of place
            run --clock-offset -30 days -- date                        | 125 | write --clock-offset "-30 days"
            run oops -- a --timeout 5 minutes                          | 125 | "oops" is out of place
            exec --timeout 5 minutes box -- date                       | 125 | write --timeout "5 minutes"
            pause box --timeout 5 minutes                              |   2 | write --timeout "5 minutes"
            create --clock-pause stop                                  |   2 | --clock-pause "stop"
            create --clock-ofset 1d                                    |   2 | --clock-offset
            create --image a --pool b                                  |   2 | keep one
            create --pool b --clock-continue                           |   2 | a lease has its pool's
            create --pool b --clock-time-zone UTC                      |   2 | a lease has its pool's
            create --clock-rate fast                                   |   2 | --clock-rate "fast"
            create --clock-time-zone Mars/Base                         |   2 | --clock-time-zone "Mars/Base"
            create --image a --snapshot b                              |   2 | keep one
            create --fork a --snapshot b                               |   2 | keep one
            create --fork a -- job                                     |   2 | its source's main command
            create --fork a -e A=1                                     |   2 | give --env to exec
            create --pool b -e A=1                                     |   2 | a lease has its pool's
            create --pool b --limits cpu=1                             |   2 | a lease has its pool's
            create --pool b --volume a=1Gi                             |   2 | a lease has its pool's
            create --limits memory=512MB                               |   2 | resources.limits.memory "512MB" is no quantity
            create --limits memory=                                    |   2 | is no quantity
            create --requests cpu=-1                                   |   2 | is negative
            create --requests 1Gi                                      |   2 | --requests "1Gi" is not NAME=VALUE
            create --network none --no-network                         |   2 | keep one
            create --port http                                         |   2 | --port "http" is not
            create --port 80/sctp                                      |   2 | /tcp or /udp
            create --network wifi                                      |   2 | 'wifi'
            create --port 80:70000                                     |   2 | 70000 is out of range
            create --volume workspace                                  |   2 | workspace=1Gi
            create --volume workspace=/data                            |   2 | is no quantity
            pool                                                       |   2 | pool create NAME
            pool create p                                              |   2 | --size
            pool create p --size 2 --warm 3                            |   2 | give 0 to 2
            pool create p --size -1                                    |   2 | give 0 to 10000
            pool create p --size 1 --volume a=1Gi                      |   2 | --volume
            fork box --count 0                                         |   2 | give 1 to 1000
            fork box --clock-offset soon                               |   2 | --clock-offset "soon"
            cp a b                                                     |   2 | exactly one
            cp a:x b:y                                                 |   2 | exactly one
            cp ./a:x b                                                 |   2 | exactly one
            logs box --tail -1                                         |   2 | is negative
            exec box -e a.b=1 -- date                                  | 125 | a shell cannot set
            exec box --workdir= -- date                                | 125 | the working folder is empty
            run --command-timeout 0 -- date                            | 125 | --command-timeout "0" leaves no time
            info sandboxes.agents.x-k8s.io/box                         |   2 | is no kind
            clock                                                      |   2 | the sandbox is missing
            clock set box                                              |   2 | DATE
            clock set box 2030-02-30T00:00Z                            |   2 | the date "2030-02-30T00:00Z" is an impossible
            clock set box -100y                                        |   2 | before 1970
            clock advance box                                          |   2 | either a duration
            clock advance box 1d --to 2030-01-01T00:00Z                |   2 | either a duration
            clock advance box -1d                                      |   2 | is negative
            clock advance box --to soon                                |   2 | --to "soon"
            clock advance box 1d --step 0                              |   2 | --step "0"
            clock advance box 1d --step 1 minute                       |   2 | write --step "1 minute"
            clock advance box 1d --step-timeout 1s                     |   2 | without --step
            clock rate box 86401                                       |   2 | is too high
            create --name Big_Name                                     |   2 | "Big_Name" cannot name a sandbox
            create -e TZ                                               |   2 | is not NAME=VALUE
            create --ttl 0                                             |   2 | --ttl "0" leaves no time
            create box                                                 |   2 | "box" is out of place
            run date                                                   | 125 | after --
            run --clock-offset 1d                                      | 125 | the command is missing
            run --clock-offset soon -- date                            | 125 | --clock-offset "soon"
            exec box echo -n other                                     | 125 | "echo" is out of place
            exec pool/shells -- date                                   | 125 | is no sandbox
            pause box --timeout never                                  |   2 | --timeout "never"
            stop box --save disk                                       |   2 | disk
            snapshot box --type memory --clock-pause freeze            |   2 | --clock-pause
            info pod/box                                               |   2 | "pod" is no kind
            list -o xml                                                |   2 | 'xml'
            list --context third                                       |   1 | no context "third"
            list -n Team                                               |   1 | "Team" cannot name a namespace
            delete                                                     |   2 | NAME
            crate                                                      |   2 | create
            help crate                                                 |   2 | no command "crate"
            """)
    void mistakeIsNamedBeforeAnyRequest(String words, int exitCode, String message) {
        Outcome outcome = cluster.run(words);

        assertThat(outcome.stderr()).startsWith("sandglass: ").contains(message).doesNotContain("Exception");
        assertThat(outcome.exitCode()).isEqualTo(exitCode);
        assertThat(cluster.requests()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"sandbox, 63", "pool, 63", "snapshot, 253"})
    void nameIsAsLongAsItsKindAllows(String kind, int longest) {
        assertThat(cluster.run("info " + kind + "/" + "n".repeat(longest + 1)).stderr())
                .contains("write up to " + longest);
        assertThat(cluster.requests()).isEmpty();

        cluster.run("info " + kind + "/" + "n".repeat(longest));

        assertThat(cluster.requests()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"info box, team", "info box --context second, other", "-n mine info box, mine", "info box -n x, x"})
    void namespaceIsChosenAsByKubectl(String words, String namespace) {
        cluster.run(words);

        assertThat(cluster.requests().get(0).path()).endsWith("/namespaces/" + namespace + "/sandboxes/box");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create",
                "run",
                "exec",
                "cp",
                "logs",
                "fork",
                "pool",
                "info",
                "list",
                "clock",
                "pause",
                "resume",
                "stop",
                "start",
                "snapshot",
                "delete",
                "doctor",
                "completion"
            })
    void eachVerbHasHelp(String verb) {
        Outcome help = cluster.run(verb + " --help");

        assertThat(help.stdout()).startsWith("Usage: sandglass " + verb);
        assertThat(help.exitCode()).isZero();
        assertThat(cluster.run("help " + verb)).isEqualTo(help);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | no                     | does not accept your credentials; log in again
            403 | you cannot list things | you cannot list things; ask the cluster's administrator
            404 | no                     | lacks a CRD of Sandglass; install or upgrade its Helm chart
            500 | etcd is down           | answered 500: etcd is down
            """)
    void refusalIsOneLineWithTheWayOut(int code, String said, String message) {
        cluster.refuse(FakeCluster.RESOURCES + "sandboxes", code, said);

        Outcome outcome = cluster.run("list");

        assertThat(outcome.stderr()).contains(message).hasLineCount(1);
        assertThat(outcome.exitCode()).isEqualTo(1);
    }

    @Test
    void clusterThatIsDownIsNamed() throws IOException {
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            cluster.aimAt(deaf.getLocalPort());

            assertThat(cluster.run("list").stderr())
                    .contains("cannot reach the cluster at http://127.0.0.1:" + deaf.getLocalPort(), "no connection");
        }
    }
}
