package dev.sandglass.e2e.client;

import static dev.sandglass.e2e.client.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.client.Exec;
import dev.sandglass.client.ExecResult;
import dev.sandglass.client.SandboxHandle;
import dev.sandglass.client.SandboxRequest;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What goes into a guest, and comes out of it, is unchanged or refused. The tests share one sandbox. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TextAndFilesIT {
    private static final String AWKWARD = "-a \"b\" 'c'\n$(d) `e` \\t *?=%20\n";

    private UserShell user;

    @AutoClose
    private Sandglass client;

    private SandboxHandle box;

    @BeforeAll
    void start(UserShell shell) {
        user = shell;
        client = Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
        box = client.create(SandboxRequest.fromImage("busybox:stable")
                .name("box")
                .clockStart(Instant.parse("2038-01-19T03:14:00Z")));
    }

    @Test
    void folderAndVariablesArriveUnchanged() {
        String text = "é" + AWKWARD;
        String script = "printf '%s|' \"$PWD\" \"$A\" \"$1\" \"$2\"; exit 125";
        box.exec("mkdir", "/" + text);
        String printed = "/%1$s|%1$s|%1$s|--|".formatted(text);

        assertThat(box.exec(Exec.of("sh", "-c", script, "sh", text, "--")
                        .workingDirectory(text)
                        .env("A", text)))
                .isEqualTo(new ExecResult(125, printed, ""));
        assertThat(user.sandglass(
                        "exec", "box", "-w", text, "-e", "A=" + text, "--", "sh", "-c", script, "sh", text, "--"))
                .isEqualTo(new Result(125, printed, ""));
        assertFails(() -> box.exec(Exec.of("true").workingDirectory("/missing")), "NotFound");
        assertFails(() -> box.exec(Exec.of("missing").env("A", "1")), "NoSuchProgram");
    }

    @Test
    void cpCopiesFilesAndFoldersBothWays(@TempDir Path folder) throws IOException {
        Path source = folder.resolve("source" + AWKWARD);
        Path program = source.resolve(AWKWARD);
        Disk.writeProgram(program, "#!/bin/sh\n");
        Files.createSymbolicLink(source.resolve("outward"), Path.of("/etc"));

        assertThat(cp(source, "box:/tmp")).isEqualTo(new Result(0, "", ""));
        cp(source + "/.", "box:/new/");
        cp(program, "box:/new/renamed");
        Result back = cp("box:/tmp/source" + AWKWARD, folder + "/back/");
        cp("box:/new/renamed", folder);

        for (String path : List.of("/tmp/source" + AWKWARD + "/" + AWKWARD, "/new/" + AWKWARD, "/new/renamed")) {
            assertThat(box.exec("date", "-r", path, "+%Y").stdout()).as(path).isEqualTo("2038\n");
        }
        assertThat(back.stderr()).contains("left out the link", "outward");
        assertThat(List.of(folder.resolve("back").resolve(folder.relativize(program)), folder.resolve("renamed")))
                .allSatisfy(copy -> assertThat(copy).isExecutable().hasSameBinaryContentAs(program));
    }

    @Test
    @Slow
    void gnuTarAndDashTakeAwkwardPathsToo(TestCluster cluster, @TempDir Path folder) throws IOException {
        Disk.write(folder.resolve("source").resolve(AWKWARD), "content");
        try (SandboxHandle debian = client.create(WorkbenchImage.request(cluster))) {
            debian.upload(folder.resolve("source"), AWKWARD);
            debian.download(AWKWARD, folder.resolve("copy"));

            assertThat(debian.exec(Exec.of("cat", "--", AWKWARD).workingDirectory(AWKWARD)))
                    .isEqualTo(new ExecResult(0, "content", ""));
        }
        assertThat(folder.resolve("copy").resolve(AWKWARD)).hasContent("content");
    }

    @Test
    void cpSaysWhatIsWrong(@TempDir Path folder) throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("elsewhere"));

        assertFails(cp(folder.resolve("missing"), "box:/tmp/"), 1, "missing does not exist");
        assertFails(cp("box:/missing", folder), 1, "No such file");
        assertFails(cp("box:/bin/sh", link), 1, "is a link or a device");
        assertFails(cp("other:/bin/sh", folder), 1, "there is no sandbox other");
    }

    @Test
    void nameThatIsNoTextIsRefusedBeforeAnythingIsWritten(@TempDir Path folder) {
        String make = "mkdir \"$0\" && cd \"$0\" && touch a \"$(printf 'b\\377')\"";
        box.exec("sh", "-c", make, "/latin");
        Command.of("sh", "-c", make, folder.resolve("latin")).output();

        assertFails(cp("box:/latin", folder.resolve("copy")), 1, "is not UTF-8", "pack the folder with tar");
        assertFails(cp(folder.resolve("latin"), "box:/copy"), 1, "is not text");

        assertThat(folder.resolve("copy")).doesNotExist();
        assertThat(box.exec("test", "-e", "/copy").exitCode()).isOne();
    }

    @Test
    void packagedCommandPassesAnyOutputOnAndRefusesAnArgumentThatIsNoUtf8() {
        String printed = user.bash("sandglass exec box -- printf '\\377%s' $'\\303\\251\\357\\277\\275' | od -An -tx1")
                .output();

        assertThat(printed.strip()).isEqualTo("ff c3 a9 ef bf bd");
        assertFails(user.bash("sandglass exec box -- echo $'\\377'").run(), 125, "an argument is not UTF-8");
    }

    @Test
    @Slow
    void commandCopies200MegabytesWithASmallHeap() {
        String sums = user.bash("""
                        mkdir -p large && head -c 200000000 /dev/urandom > large/data && sha256sum < large/data
                        sandglass cp large box:/ && rm large/data
                        sandglass cp box:/large/data large && sha256sum < large/data
                        sandglass exec -i box -- cat < large/data | sha256sum
                        sandglass exec box -- rm -r /large && rm -r large
                        """).env("SANDGLASS_JAVA_OPTS", "-Xmx32m").output();

        assertThat(sums.lines())
                .hasSize(3)
                .containsOnly(sums.lines().findFirst().orElseThrow());
    }

    @Test
    @Slow
    void clientCopies200MegabytesWithASmallHeap(@TempDir Path folder) throws IOException {
        Command.of("sh", "-c", "head -c 200000000 /dev/urandom > data")
                .in(folder)
                .output();

        Command.of()
                .withAll(Jvm.launch(Copier.class))
                .with(user.kubeconfig(), folder)
                .env("JAVA_TOOL_OPTIONS", "-Xmx32m")
                .output();

        assertThat(Files.mismatch(folder.resolve("data"), folder.resolve("copy/data")))
                .isEqualTo(-1);
    }

    /** Sends a file, and fetches the folder that it is in. */
    static final class Copier {
        private Copier() {}

        public static void main(String[] arguments) throws IOException {
            try (Sandglass client =
                    Sandglass.builder().kubeconfig(Path.of(arguments[0])).connect()) {
                SandboxHandle box = client.attach("box");
                box.upload(Path.of(arguments[1], "data"), "/huge/data");
                box.download("/huge", Path.of(arguments[1], "copy"));
                box.exec("rm", "-r", "/huge");
            }
        }
    }

    private Result cp(Object source, Object target) {
        return user.sandglass("cp", source.toString(), target.toString());
    }
}
