package dev.sandglass.node.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.node.io.FileTree;
import dev.sandglass.node.io.Json;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A node in a folder: the launcher with sanitizers, called as the shim calls it, and a runsc that notes its calls. */
final class LauncherNode {
    /** A line of a plan, with a number that no process can have. */
    static final String ENDED_SENTRY = "sentry " + Integer.MAX_VALUE + "\n";

    record Outcome(int code, String loggedError) {}

    private final Path folder;
    private final Path launcher;
    private final Path runsc;
    private final Map<String, String> waits = new HashMap<>(Map.of("SANDGLASS_START_SECONDS", "1"));

    LauncherNode(Path folder) throws IOException {
        this.folder = folder;
        launcher = Sanitized.launcher();
        runsc = folder.resolve("runsc");
        scriptRunsc("shift 7\necho \"$@\" >> \"$0.calls\"\n");
    }

    void haveNoPatienceWithTheAgent() {
        waits.put("SANDGLASS_AGENT_SECONDS", "0");
    }

    void scriptRunsc(String script) throws IOException {
        FileTree.replace(runsc, ("#!/bin/sh\n" + script).getBytes(UTF_8), FileTree.EXECUTABLE);
    }

    void bundle(String id, String sandbox) throws IOException {
        String decoy = ",\"io.kubernetes.cri.sandbox-id\":\"other\"";
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("process", Map.of("env", List.of(decoy)));
        config.put("annotations", Map.of("io.kubernetes.cri.sandbox-id", sandbox));
        Files.writeString(Files.createDirectories(folder.resolve(id)).resolve("config.json"), Json.write(config));
    }

    void plan(String sandbox, String more) throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("sandboxes/" + sandbox)).resolve("plan"),
                "runsc " + runsc + "\nflag --platform=ptrace\n" + more);
    }

    Process start(String id, String... command) throws IOException {
        List<String> words = new ArrayList<>(List.of(
                launcher.toString(),
                "--root",
                "/root-of-runsc",
                "--log",
                folder + "/" + id + "/log.json",
                "--log-format",
                "json"));
        words.addAll(List.of(command));
        ProcessBuilder builder =
                new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("SANDGLASS_RUN_FOLDER", folder.toString());
        builder.environment().putAll(waits);
        return builder.start();
    }

    Outcome outcome(String id, Process process) throws Exception {
        int code = process.waitFor();
        return new Outcome(
                code,
                Json.tree(FileTree.readIfPresent(folder.resolve(id + "/log.json"))
                                .orElse("{}"))
                        .path("msg")
                        .asText());
    }

    List<String> calls() throws IOException {
        return FileTree.readIfPresent(folder.resolve("runsc.calls"))
                .orElse("")
                .lines()
                .toList();
    }

    Outcome run(String id, String... command) throws Exception {
        Process call = start(id, command);
        call.getOutputStream().close();
        return outcome(id, call);
    }

    ServerSocketChannel listenAsAgent() throws IOException {
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve("agent.sock")));
    }

    static LauncherCall expect(SocketChannel connection, String verb) throws IOException {
        LauncherCall call = new LauncherCall(Channels.newInputStream(connection), Channels.newOutputStream(connection));
        assertThat(call.line()).isEqualTo(verb);
        return call;
    }
}
