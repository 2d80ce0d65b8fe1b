package dev.sandglass.e2e.upgrade;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Jvm;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.tools.Cache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The release that the working tree must stay compatible with, taken from this repository's history. */
final class LastRelease {
    private static final String COMMIT = "f66b91a2917778e9de9c2d45c6886c3de86eb4e7";

    private LastRelease() {}

    /** Its files, with the jars that its own build makes. Every clone on the machine shares them. */
    static Project built() throws IOException {
        return new Project(Cache.ofUser().entry("release-" + COMMIT, folder -> {
            extract(Project.find().root(), COMMIT, folder);
            Command.of(folder.resolve("mvnw"), "--batch-mode", "--quiet", "-Dquick", "-Dmaven.test.skip", "package")
                    .env("JAVA_HOME", Jvm.home())
                    .in(folder)
                    .output();
        }));
    }

    static void extract(Path clone, String commit, Path folder) throws IOException {
        if (!git(clone, "cat-file", "-e", commit).run().succeeded()) {
            boolean shallow =
                    git(clone, "rev-parse", "--is-shallow-repository").output().equals("true");
            throw new Failure("%s lacks the commit %s of the last release; %s"
                    .formatted(
                            clone,
                            commit,
                            shallow
                                    ? "it is a shallow clone, so run `git fetch --unshallow`"
                                    : "use a clone with the project's whole history"));
        }
        Path archive = folder.resolve("release.tar");
        git(clone, "archive", "--output", archive, commit).output();
        Command.of("tar", "--extract", "--file", archive).in(folder).output();
        Files.delete(archive);
    }

    private static Command git(Path clone, Object... arguments) {
        return Command.of("git", "-C", clone).with(arguments);
    }
}
