package dev.sandglass.node.process;

import dev.sandglass.node.io.FileTree;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The C programs that the agent carries in its jar and puts on the node. */
public final class NativePrograms {
    private final Path folder;

    private NativePrograms(Path folder) {
        this.folder = folder;
    }

    public static NativePrograms installIn(Path folder) throws IOException {
        Files.createDirectories(folder);
        NativePrograms programs = new NativePrograms(folder);
        for (Path program : List.of(programs.launcher(), programs.host(), programs.guest())) {
            FileTree.replace(program, resource(program.getFileName().toString()), FileTree.EXECUTABLE);
        }
        return programs;
    }

    /** The machine code that is grafted onto runsc. */
    public static byte[] hook() throws IOException {
        return resource("hook.bin");
    }

    public Path launcher() {
        return folder.resolve("sandglass-launcher");
    }

    public Path host() {
        return folder.resolve("sandglass-host");
    }

    public Path guest() {
        return folder.resolve("sandglass-guest");
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream in = NativePrograms.class.getResourceAsStream("/native/" + name)) {
            if (in == null) {
                throw new NoSuchFileException(name, null, "the agent was built without this native program");
            }
            return in.readAllBytes();
        }
    }
}
