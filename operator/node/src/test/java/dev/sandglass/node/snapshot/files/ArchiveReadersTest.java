package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sandglass.node.process.NativePrograms;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The agent's reader and the guest's, which runs here in a chroot with 32 MiB of address space. */
@Timeout(300)
class ArchiveReadersTest {
    @TempDir
    Path jail;

    private Path outside;
    private int guests;

    private record Outcome(int code, String message, Path tree) {}

    @BeforeEach
    void createJail() throws IOException {
        NativePrograms.installIn(jail.resolve("bin"));
        Files.writeString(Files.createDirectories(jail.resolve("proc/self")).resolve("mountinfo"), "");
        outside = Files.createDirectory(jail.resolve("outside"));
        Files.writeString(outside.resolve("file"), "untouched");
    }

    @AfterEach
    void nothingOutsideHasChanged() throws IOException {
        assertThat(outside.toFile().list()).containsExactly("file");
        assertThat(outside.resolve("file")).hasContent("untouched").isRegularFile();
        assertThat(Files.getAttribute(outside.resolve("file"), "unix:nlink")).isEqualTo(1);
        assertThat(Files.getLastModifiedTime(outside).toInstant().getEpochSecond())
                .isGreaterThan(3);
        TestImage.remove(jail);
    }

    private static byte[] copy(byte[] archive) throws IOException {
        ByteArrayOutputStream copy = new ByteArrayOutputStream();
        ArchiveCopier.copyStored(new ByteArrayInputStream(archive), copy);
        return copy.toByteArray();
    }

    private Outcome unpack(byte[] archive) throws IOException, InterruptedException {
        String name = "guest " + guests++;
        Path tree = Files.createDirectory(jail.resolve(name));
        Process process = new ProcessBuilder(
                        "prlimit",
                        "--as=" + (32 << 20),
                        "unshare",
                        "--root=" + jail,
                        "--wd=/" + name,
                        "/bin/sandglass-guest",
                        "unpack")
                .redirectInput(Files.write(jail.resolve("archive"), archive).toFile())
                .start();
        String message = new String(process.getErrorStream().readAllBytes(), ISO_8859_1);
        return new Outcome(process.waitFor(), message, tree);
    }

    private static byte[] mutant(int seed) {
        Random random = new Random(seed);
        byte[] archive = ArchiveBuilder.sample();
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            int at = random.nextInt(archive.length);
            switch (random.nextInt(5)) {
                case 0 -> archive = Arrays.copyOf(archive, at + 1);
                case 1 -> Arrays.fill(archive, at, Math.min(at + 4, archive.length), (byte) 0xff);
                case 2 -> System.arraycopy(archive, at, archive, at / 2, archive.length - at);
                case 3 -> archive[at] = (byte) "/.\0FRSHNDE?".charAt(random.nextInt(11));
                default -> archive[at] = (byte) (archive[at] ^ (1 << random.nextInt(8)));
            }
        }
        return archive;
    }

    @Test
    void bothReadTheSample() throws Exception {
        assertThat(copy(ArchiveBuilder.sample())).isEqualTo(ArchiveBuilder.sample());
        Outcome outcome = unpack(ArchiveBuilder.sample());
        assertThat(outcome.message()).isEmpty();
        assertThat(outcome.tree().resolve("twin")).hasContent("\0".repeat(5000) + "data" + "\0".repeat(4996));
    }

    @Test
    void agentCopiesAMutantExactlyOrSaysWhyNot() throws IOException {
        int refused = 0;
        for (int seed = 0; seed < 20_000; seed++) {
            try {
                assertThat(copy(mutant(seed))).as("seed %d", seed).isEqualTo(mutant(seed));
            } catch (ArchiveException | ArchiveTooLargeException | EOFException e) {
                assertThat(e).hasMessageMatching("the (archive|changed files) .+");
                refused++;
            }
        }
        assertThat(refused).isBetween(10_000, 19_900);
    }

    @Test
    void guestUnpacksAMutantOrSaysWhyNot() throws Exception {
        int refused = 0;
        for (int seed = 0; seed < 600; seed++) {
            Outcome outcome = unpack(mutant(seed));
            if (outcome.code() != 0) {
                assertThat(outcome.code()).as("seed %d", seed).isEqualTo(1);
                assertThat(outcome.message())
                        .as("seed %d", seed)
                        .matches("(?s)(the archive is damaged at|cannot) .+: .+")
                        .doesNotContain("memory");
                refused++;
            }
        }
        assertThat(refused).isBetween(300, 595);
    }

    static Stream<Arguments> wrongArchives() {
        ArchiveBuilder deep = new ArchiveBuilder();
        for (int depth = 0; depth <= ArchiveCopier.MAX_DEPTH; depth++) {
            deep.folder("d");
        }
        return Stream.of(
                arguments("folder's entry", new ArchiveBuilder().folder("..").end()),
                arguments("folder's entry", new ArchiveBuilder().deleted("../outside")),
                arguments("folder's entry", new ArchiveBuilder().file("/outside/file", 1, 0, "x")),
                arguments("folder's entry", new ArchiveBuilder().hardLink("twin", "../outside/file")),
                arguments("zero byte", new ArchiveBuilder().deleted("..\0")),
                arguments("length is out of range", new ArchiveBuilder().deleted("x".repeat(256))),
                arguments("out of place", new ArchiveBuilder().file("file", 3, 2, "xx")),
                arguments("size is out of range", new ArchiveBuilder().file("file", -1, 0, "x")),
                arguments("format", new ArchiveBuilder(ArchiveCopier.VERSION + 1)),
                arguments("deep", deep));
    }

    @ParameterizedTest
    @MethodSource("wrongArchives")
    void bothRefuse(String cause, ArchiveBuilder builder) throws Exception {
        byte[] archive = builder.finish();
        assertThatThrownBy(() -> copy(archive)).hasMessageContaining(cause);
        assertThat(unpack(archive).message()).contains(cause);
    }

    @Test
    void guestFollowsNoLink() throws Exception {
        byte[] overLinks = new ArchiveBuilder()
                .symlink("folder", "/outside")
                .folder("folder")
                .file("file", 1, 0, "x")
                .end()
                .symlink("file", "/outside/file")
                .file("file", 1, 0, "x")
                .symlink("deleted", "/outside")
                .deleted("deleted")
                .finish();
        assertThat(unpack(overLinks).tree().resolve("folder/file")).hasContent("x");

        ArchiveBuilder through =
                new ArchiveBuilder().symlink("link", "/outside").hardLink("twin", "link/file");
        assertThat(unpack(through.finish()).message()).contains("cannot open a folder for /twin");
        ArchiveBuilder onto =
                new ArchiveBuilder().symlink("link", "/outside/file").hardLink("twin", "link");
        assertThat(unpack(onto.finish()).message()).contains("another type");
    }

    @Test
    void guestSkipsMounts() throws Exception {
        Files.writeString(jail.resolve("proc/self/mountinfo"), "2 1 0:2 / /guest\\0400/link rw - 9p none rw\n");
        Outcome outcome = unpack(ArchiveBuilder.sample());
        assertThat(outcome.tree().toFile().list()).containsExactlyInAnyOrder("folder", "twin", "fifo");
    }
}
