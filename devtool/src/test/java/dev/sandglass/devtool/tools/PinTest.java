package dev.sandglass.devtool.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PinTest {
    private static final String SCRIPT = "scripts/build-pinned.sh";

    @TempDir
    Path root;

    private Project project;
    private Path go;

    @BeforeEach
    void createProject() throws IOException {
        project = new Project(root);
        go = Disk.writeProgram(root.resolve("bin/go"), """
                #!/bin/sh
                echo "$1" >>"$0.calls"
                case $1/$GOTOOLCHAIN in mod/*auto | build/*) ;; *) echo 'requires a newer go' >&2; exit 1 ;; esac
                printf '{\\n\\t"Version": "v1.2.3",\\n\\t"Dir": "/",\\n\\t"Sum": "h1:served="\\n}\\n'
                """);
    }

    @Test
    void editedVersionGetsItsDigestAndCommentsStay() throws IOException {
        Path pins = Disk.write(
                root.resolve("pins.txt"),
                "# one\r\n\r\ngvisor  example.com/g\tlatest h1:old=\r\nb example.com/b v1\r\n");

        Pin.resolveAll(project, go);

        assertThat(pins)
                .hasContent("# one\n\ngvisor example.com/g v1.2.3 h1:served=\nb example.com/b v1.2.3 h1:served=\n");
    }

    @Test
    void lineThatLacksItsVersionIsNamed() throws IOException {
        Disk.write(root.resolve("pins.txt"), "gvisor example.com/g\n");

        assertThatThrownBy(() -> Pin.of(project, "gvisor")).hasMessageContaining("\"gvisor example.com/g\"");
    }

    @Test
    void moduleWithAnotherDigestIsNotBuilt() throws IOException {
        Disk.write(root.resolve("pins.txt"), "gvisor example.com/g v1.2.3 h1:pinned=\r\n");
        Path script = Disk.writeProgram(
                root.resolve(SCRIPT), Files.readString(Project.find().resolve(SCRIPT)));

        Result result = Command.of(script, "gvisor", root.resolve("out"))
                .env("PATH", go.getParent() + ":" + System.getenv("PATH"))
                .run();

        assertThat(result.succeeded()).isFalse();
        assertThat(result.stderr()).contains("h1:served=", "\"h1:pinned=\"", "make pin");
        assertThat(root.resolve("bin/go.calls")).hasContent("mod");
    }

    @Test
    void programIsBuiltOnceForEachPin() throws IOException {
        Disk.writeProgram(root.resolve(SCRIPT), "#!/bin/sh\ngo build >/dev/null\n");
        Cache cache = new Cache(root.resolve("cache"));
        Pin pin = new Pin("gvisor", "example.com/g", "v1", "h1:one=");

        Path first = pin.build("gvisor", project, cache, () -> go);

        assertThat(pin.build("gvisor", project, cache, () -> go)).isEqualTo(first);
        assertThat(new Pin("gvisor", "example.com/g", "v2", "h1:two=").build("gvisor", project, cache, () -> go))
                .isNotEqualTo(first);
        assertThat(root.resolve("bin/go.calls")).hasContent("build\nbuild");
    }
}
