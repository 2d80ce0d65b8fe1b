package dev.sandglass.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LastReleaseTest {
    @Test
    void shallowCloneIsToldHowToGetTheRelease(@TempDir Path origin, @TempDir Path clone, @TempDir Path files)
            throws IOException {
        git(origin, "init");
        String release = commit(origin, "released");
        commit(origin, "later");
        git(clone, "clone", "--depth=1", origin.toUri(), ".");

        assertThatThrownBy(() -> LastRelease.extract(clone, release, files))
                .hasMessageContaining("run `git fetch --unshallow`");

        git(clone, "fetch", "--unshallow");
        LastRelease.extract(clone, release, files);
        assertThat(files.resolve("file")).hasContent("released");
    }

    private static String commit(Path repository, String text) throws IOException {
        Disk.write(repository.resolve("file"), text);
        git(repository, "add", "file");
        git(repository, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", text);
        return git(repository, "rev-parse", "HEAD");
    }

    private static String git(Path folder, Object... arguments) {
        // A developer's own configuration may sign commits or run hooks.
        return Command.of("git")
                .with(arguments)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .in(folder)
                .output();
    }
}
