package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The exec verb, between pipes like the shim's and a script in place of runsc. */
@Timeout(300)
class LauncherCommandTest {
    private static final String TOKEN = "0123456789abcdef0123456789abcdef";

    @TempDir
    private Path folder;

    private LauncherNode node;

    @BeforeEach
    void createNode() throws IOException {
        node = new LauncherNode(folder);
        node.bundle("app", "pod");
        node.plan("pod", LauncherNode.ENDED_SENTRY);
    }

    @Test
    void outputIsWholeAndEndsThoughWhatIsLeftBehindFloodsIt() throws Exception {
        scriptCommand("head -c 3000000 /dev/zero; (while [ -e \"$0\" ]; do yes | head -c 1000000; done) &");

        byte[] output = exec("sh").getInputStream().readAllBytes();

        assertThat(new String(output, ISO_8859_1).chars().filter(value -> value == 0))
                .hasSize(3_000_000);
    }

    @Test
    void tetheredCommandLosesItsFirstWordAndEndsItsOutputWithItsExitCode() throws Exception {
        scriptCommand("cat; printf abc; exit 7");

        Process call = exec("sandglass:tethered", "sh", "sandglass:tethered");

        assertThat(new String(call.getInputStream().readNBytes(11), ISO_8859_1))
                .isEqualTo("\0\0\0\3abc\377\377\377\370");
        assertThat(argumentsForRunsc()).isEqualTo("[\"sh\",\"sandglass:tethered\"]");
        call.getOutputStream().close();
        assertThat(call.getInputStream().read()).isEqualTo(-1);
        assertThat(node.calls()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sandglass:tethered:../../../../../../../../../../ab",
                "sandglass:tether:" + TOKEN + "0",
                "sandglass:tethered2",
                ",\"args\":[\"sandglass:tethered\","
            })
    void otherWordsAreTheProgram(String word) throws Exception {
        scriptCommand("printf abc");

        assertThat(exec(word, "x").getInputStream()).hasContent("abc");
        assertThat(argumentsForRunsc()).isEqualTo(Json.write(List.of(word, "x")));
    }

    @Test
    void commandThatCannotStartFailsTheCall() throws Exception {
        node.scriptRunsc("exit 128\n");

        assertThat(exec("sh").waitFor()).isEqualTo(128);
        assertThat(folder.resolve("app/exec.pid")).doesNotExist();
    }

    @Test
    void cutTetherEndsTheGroupsOfTheCommandAndItsDescendants() throws Exception {
        assertThat(signalledAfterACut("""
                        UID PID PPID PGID C
                        0 2 0 2 0
                        0 5 2 5 0
                        0 7 0 7 0
                        0 8 2 7 0
                        0 9 8 9 0
                        """)).containsExactly("--pgid=7", "--pgid=9");
    }

    @Test
    void cutTetherEndsEachDescendantWhereRunscKnowsNoGroups() throws Exception {
        assertThat(signalledAfterACut("""
                        UID PID PPID C
                        0 2 0 0
                        0 3 9 0
                        0 5 2 0
                        0 7 0 0
                        0 9 7 0
                        """)).containsExactly("--pid=7", "--pid=9", "--pid=3");
    }

    /** The table never changes, so all must get SIGKILL in the end. */
    private List<String> signalledAfterACut(String table) throws Exception {
        Files.writeString(folder.resolve("runsc.table"), table);
        scriptCommand("until grep -qs TERM \"$0.calls\"; do sleep 0.05; done");
        Process call = exec("sandglass:tethered", "sh");
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(folder.resolve("app/exec.pid")));

        call.getOutputStream().close();

        assertThat(call.getInputStream()).isEmpty();
        assertThat(targetsOf("KILL")).isEqualTo(targetsOf("TERM"));
        return targetsOf("TERM");
    }

    private List<String> targetsOf(String signal) throws IOException {
        return node.calls().stream()
                .filter(call -> call.endsWith(" app " + signal))
                .map(call -> call.split(" ", -1)[1])
                .toList();
    }

    private String argumentsForRunsc() throws IOException {
        return Json.tree(Files.readString(folder.resolve("process.json")))
                .path("args")
                .toString();
    }

    /** In the guest, the command is process 7. */
    private void scriptCommand(String script) throws IOException {
        node.scriptRunsc("""
                shift 7
                [ "$1" != ps ] || exec cat "$0.table"
                [ "$1" != kill ] || { echo "$@" >> "$0.calls"; exit; }
                printf 7 > "$3"
                printf $$ > "$7"
                %s
                """.formatted(script));
    }

    /** Java closes a process's pipes when it exits, so a shell stays for as long as the output is open. */
    private Process exec(String... arguments) throws IOException {
        Path process =
                Files.writeString(folder.resolve("process.json"), Json.write(Map.of("args", List.of(arguments))));
        ProcessBuilder shim = new ProcessBuilder(
                "bash",
                "-o",
                "pipefail",
                "-c",
                """
                "$0" --root /root-of-runsc --log "$1/log.json" --log-format json \
                  exec --process "$2" --detach --pid-file "$1/exec.pid" app | cat
                """,
                Sanitized.launcher().toString(),
                folder + "/app",
                process.toString());
        shim.environment().put("SANDGLASS_RUN_FOLDER", folder.toString());
        return shim.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    }
}
