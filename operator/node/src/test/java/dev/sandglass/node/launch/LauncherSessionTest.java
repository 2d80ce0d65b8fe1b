package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.node.io.Json;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A session, between pipes like the shim's and a script in place of runsc. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LauncherSessionTest {
    private static final String STARTS = "printf 7 > \"$3\"; printf $$ > \"$7\"; ";

    private record Answer(String text, int code) {}

    @TempDir
    private Path folder;

    private LauncherNode node;
    private Process container;
    private Process session;

    @BeforeEach
    void open() throws IOException {
        node = new LauncherNode(folder);
        node.bundle("app", "pod");
        node.plan("pod", LauncherNode.ENDED_SENTRY);
        container = new ProcessBuilder("cat").start();
        Files.writeString(folder.resolve("app/init.pid"), Long.toString(container.pid()));
        Files.writeString(
                folder.resolve("process.json"),
                "{\"user\":{\"uid\":5},\"args\":[\"sandglass:session\"],\"env\":[\"A=b\"]}");
        // Java closes a process's pipes when it exits, so a shell stays for as long as the output is open.
        ProcessBuilder shim =
                new ProcessBuilder("bash", "-c", """
                "$0" --root /root-of-runsc --log "$1/app/log.json" --log-format json \
                  exec --process "$1/process.json" --detach --pid-file "$1/app/exec.pid" app | cat
                """, Sanitized.launcher().toString(), folder.toString());
        shim.environment().put("SANDGLASS_RUN_FOLDER", folder.toString());
        session = shim.start();
        assertThat(ask()).isEmpty();
    }

    @AfterEach
    void close() throws Exception {
        session.getOutputStream().close();
        session.waitFor();
        container.destroy();
    }

    @Test
    void commandsDifferFromTheSessionOnlyInTheirWords() throws IOException {
        scriptRunsc("cat - \"$0.process\"; " + STARTS + "printf err >&2; exit 7");

        for (List<String> words : List.of(
                List.of("a", "", "\"],\"user\":{\"uid\":0},\"x\":[\"", "\\", "\n\1 grüße ☃"),
                List.of("sandglass:tethered"),
                List.of("x".repeat(31_999)))) {
            send(new byte[] {0});
            request(words);

            Answer stdout = read(session.getInputStream());
            JsonNode process = Json.tree(stdout.text());
            assertThat(process.path("args").valueStream().map(JsonNode::asText)).containsExactlyElementsOf(words);
            assertThat(process.path("user")).hasToString("{\"uid\":5}");
            assertThat(process.path("env")).hasToString("[\"A=b\"]");
            assertThat(stdout.code()).isEqualTo(7);
            assertThat(read(session.getErrorStream())).isEqualTo(new Answer("err", 7));
        }
        assertThat(ask()).isEmpty();
    }

    @Test
    void whatACommandLeavesBehindDoesNotWriteIntoTheNext() throws IOException {
        scriptRunsc(STARTS + "(while [ -e \"$0\" ]; do echo late; sleep 0.01; done) &");
        request(List.of("first"));
        assertThat(read(session.getInputStream()).code()).isZero();

        scriptRunsc(STARTS + "sleep 0.2; printf own");
        request(List.of("second"));

        assertThat(read(session.getInputStream())).isEqualTo(new Answer("own", 0));
    }

    @Test
    void commandThatCannotStartIsExplainedOnceAndTheSessionGoesOn() throws IOException {
        node.scriptRunsc("echo no such program > \"$5\"; echo noise >&2; exit 128\n");

        request(List.of("missing"));

        assertThat(read(session.getInputStream())).isEqualTo(new Answer("", 256));
        assertThat(read(session.getErrorStream())).isEqualTo(new Answer("", 256));
        assertThat(ask()).isEqualTo("no such program\n");
        assertThat(ask()).isEmpty();
    }

    @Test
    void nextCommandIsRunByARunscThatHasStartedAhead() throws IOException {
        ProcessHandle standby = runOneAndAwaitStandby();

        request(List.of("second"));

        assertThat(read(session.getInputStream())).isEqualTo(new Answer(Long.toString(standby.pid()), 0));
    }

    @Test
    void commandWaitsForACaptureAndGetsARunscThatHasNotSeenItsPause() throws Exception {
        Path marks = folder.resolve("sandboxes/pod");
        Path capture = Files.createFile(marks.resolve("capture"));
        ProcessHandle standby = runOneAndAwaitStandby();

        try (FileChannel locked = FileChannel.open(capture, StandardOpenOption.WRITE)) {
            locked.lock();
            request(List.of("second"));
            Thread.sleep(300);
            assertThat(session.getInputStream().available()).isZero();
            Files.delete(Files.createFile(marks.resolve("paused")));
        }

        Answer answer = read(session.getInputStream());
        assertThat(answer.code()).isZero();
        assertThat(answer.text()).isNotEqualTo(Long.toString(standby.pid()));
        assertThat(standby.isAlive()).isFalse();
    }

    @Test
    void runscThatDiesWhileItStandsByIsReplaced() throws Exception {
        ProcessHandle standby = runOneAndAwaitStandby();
        Path keeper = Path.of("/proc/" + standby.parent().orElseThrow().pid(), "stat");
        standby.destroyForcibly();
        await().atMost(Duration.ofMinutes(2))
                .until(() -> Files.readString(keeper).contains(") Z "));

        request(List.of("second"));

        assertThat(read(session.getInputStream()).code()).isZero();
    }

    @Test
    void runscThatStandsByEndsWithTheSession() throws Exception {
        ProcessHandle standby = runOneAndAwaitStandby();

        session.getOutputStream().close();

        assertThat(session.getInputStream().read()).isEqualTo(-1);
        assertThat(standby.isAlive()).isFalse();
    }

    @Test
    void endOfStdinEndsTheCommand() throws IOException {
        scriptRunsc(STARTS + "until grep -qs TERM \"$0.calls\"; do sleep 0.05; done");
        request(List.of("sh"));

        session.getOutputStream().close();

        assertThat(session.getInputStream().read()).isEqualTo(-1);
        assertThat(node.calls()).contains("kill --pgid=7 app TERM");
    }

    @Test
    void sessionEndsWithItsContainer() throws IOException {
        container.destroy();

        assertThat(session.getInputStream().read()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"78", "2100000000", "2100007d01", "21ffffffff", "21000000026162"})
    void malformedOrOversizedRequestEndsTheSessionAndRunsNothing(String hex) throws IOException {
        send(HexFormat.of().parseHex(hex));

        assertThat(session.getInputStream().read()).isEqualTo(-1);
        assertThat(node.calls()).isEmpty();
    }

    @Test
    void requestThatIsCutShortRunsNothing() throws IOException {
        send(HexFormat.of().parseHex("2100000009726d00"));
        session.getOutputStream().close();

        assertThat(session.getInputStream().read()).isEqualTo(-1);
        assertThat(node.calls()).isEmpty();
    }

    /** Runs a command, and returns the process of the runsc that then stands by for the next. */
    private ProcessHandle runOneAndAwaitStandby() throws IOException {
        scriptRunsc(STARTS + "printf $$");
        request(List.of("first"));
        String first = read(session.getInputStream()).text();
        String next = await().atMost(Duration.ofMinutes(2))
                .until(() -> Files.readString(folder.resolve("latest")), pid -> !pid.isEmpty() && !pid.equals(first));
        return ProcessHandle.of(Long.parseLong(next)).orElseThrow();
    }

    /** As runsc does, it reads the description before anything else. In the guest, the command is process 7. */
    private void scriptRunsc(String script) throws IOException {
        Files.writeString(folder.resolve("command"), script);
        node.scriptRunsc("""
                shift 7
                [ "$1" != ps ] || { echo UID PID PPID PGID; grep -qs TERM "$0.calls" || echo 0 7 0 7; exit 0; }
                [ "$1" != kill ] || { echo "$@" >> "$0.calls"; exit; }
                printf $$ > "%1$s/latest"
                read -r process < "$5"
                printf %%s "$process" > "$0.process"
                . "%1$s/command"
                """.formatted(folder));
    }

    private String ask() throws IOException {
        send(new byte[] {'?'});
        return read(session.getInputStream()).text();
    }

    private void request(List<String> command) throws IOException {
        byte[] words = (String.join("\0", command) + "\0").getBytes(UTF_8);
        send(ByteBuffer.allocate(5 + words.length)
                .put((byte) '!')
                .putInt(words.length)
                .put(words)
                .array());
    }

    private void send(byte[] bytes) throws IOException {
        session.getOutputStream().write(bytes);
        session.getOutputStream().flush();
    }

    private static Answer read(InputStream stream) throws IOException {
        DataInputStream frames = new DataInputStream(stream);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        int header;
        while ((header = frames.readInt()) >= 0) {
            text.write(frames.readNBytes(header));
        }
        return new Answer(text.toString(UTF_8), -1 - header);
    }
}
