package dev.sandglass.node.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.sandglass.api.node.NodeReport;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The files in a sandbox's folder that tell how far its restore has come. {@code restore.c} writes some of them. */
public final class RestoreMarks {
    private static final String LOGGED_ERROR = "restore-error";

    private final Path folder;

    RestoreMarks(Path folder) {
        this.folder = folder;
    }

    /** Whether the container with this name has had its saved files, in this or an earlier start. */
    public boolean wasFilled(String container) {
        return Files.exists(folder.resolve("filled." + container));
    }

    public void markFilled(String container) throws IOException {
        Files.writeString(folder.resolve("filled." + container), "");
    }

    /** Marks a container as waiting for its files until the result is closed, or until a later agent has filled it. */
    public Closeable markWaiting(String container) throws IOException {
        Path mark = Files.writeString(folder.resolve("waiting." + container), "");
        return () -> Files.deleteIfExists(mark);
    }

    /** Which of the snapshot's containers lack their files now. */
    Optional<NodeReport.Restoring> restoring(Set<String> containers) throws IOException {
        if (!LaunchPlan.restoresFilesIn(folder)) {
            return Optional.empty();
        }
        List<String> lacking = containers.stream()
                .filter(name -> !wasFilled(name) || Files.exists(folder.resolve("waiting." + name)))
                .sorted()
                .toList();
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new NodeReport.Restoring(lacking, containers.stream().anyMatch(this::wasFilled)));
    }

    /** Whether containerd has signalled the container with this id before its start was over. */
    public boolean wasSignalled(String id) {
        return Files.exists(folder.resolve("signalled." + id));
    }

    /** How many containers have their memory back, with the sandbox's own. */
    long countRestored() throws IOException {
        return FileTree.list(folder).stream()
                .filter(file -> file.getFileName().toString().startsWith("restored."))
                .count();
    }

    Optional<NodeReport.Failure> failure() throws IOException {
        if (Files.exists(folder.resolve("restore-interrupted"))) {
            return Optional.of(new NodeReport.Failure(
                    NodeReport.Failure.RESTORE_INTERRUPTED,
                    "The restore was cut short, by a restart of containerd or by the kubelet's runtimeRequestTimeout"));
        }
        if (!Files.exists(folder.resolve(LOGGED_ERROR))) {
            return Optional.empty();
        }
        String cause = "runsc gave no cause";
        for (String line : new String(Files.readAllBytes(folder.resolve(LOGGED_ERROR)), UTF_8)
                .lines()
                .toList()) {
            try {
                cause = Json.tree(line).path("msg").asText(cause);
            } catch (JsonProcessingException cutShort) {
                cause = line;
            }
        }
        return Optional.of(new NodeReport.Failure(
                NodeReport.Failure.RESTORE_FAILED, Causes.shortened("gVisor could not restore the memory: " + cause)));
    }
}
