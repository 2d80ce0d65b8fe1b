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
            run --image a --timeout 1m -- date      | {image: a, command: [sh], onPodLost: Fail, startTimeout: 11m, \
                                                       ttl: 10m, deleteAfterFinished: 10m}
            """)
    void optionsBecomeTheSpec(String words, String spec) {
        cluster.answer(FakeCluster.RESOURCES + "sandboxsnapshots/base", "{}");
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
