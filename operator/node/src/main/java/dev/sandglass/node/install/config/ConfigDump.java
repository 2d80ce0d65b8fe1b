package dev.sandglass.node.install.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.Names;
import dev.sandglass.node.process.Deadline;
import dev.sandglass.node.process.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** What the node's own containerd makes of a file: its imports merged, old names migrated and defaults filled in. */
record ConfigDump(JsonNode settings) {
    private static final long TIMEOUT_SECONDS = 60;
    private static final Pattern RELEASE_2_0 = Pattern.compile("\\sv?2\\.0\\.");

    /** containerd has read the file, and refuses it. */
    static final class UnreadableException extends IOException {
        UnreadableException(String message) {
            super(message);
        }
    }

    static ConfigDump of(Host host, Path containerd, Path file) throws IOException {
        Process process = host.startPiped(
                List.of(containerd.toString(), "--config", file.toString(), "config", verbOf(host, containerd)));
        CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS, Runnable::run)
                .execute(process.toHandle()::destroyForcibly);
        try (var output = process.getInputStream();
                var errors = process.errorReader(UTF_8)) {
            process.getOutputStream().close();
            // The last line has the cause, and warnings come before it.
            var cause = CompletableFuture.supplyAsync(
                    () -> errors.lines().reduce("", (earlier, later) -> later), task -> new Thread(task).start());
            String dump = new String(output.readAllBytes(), UTF_8);
            String lastLine = cause.join();
            return switch (process.waitFor()) {
                case 0 -> new ConfigDump(ConfigText.parse(dump));
                case 1 -> throw new UnreadableException(lastLine);
                default ->
                    throw new IOException(
                            "`%s config dump` exited with %d: %s".formatted(containerd, process.exitValue(), lastLine));
            };
        } catch (InterruptedException e) {
            throw Deadline.interrupted();
        }
    }

    /** Up to 2.0.5, "dump" leaves out what a file sets under the older names. "migrate" only prints too, and has it. */
    private static String verbOf(Host host, Path containerd) throws IOException {
        String version = host.run(Duration.ofSeconds(TIMEOUT_SECONDS), List.of(containerd.toString(), "--version"));
        return RELEASE_2_0.matcher(version).find() ? "migrate" : "dump";
    }

    boolean serves(Handler handler) {
        JsonNode runtime = handler();
        return handler.matches(runtime.path("runtime_type"), runtime.path("pod_annotations"), runtime.path("options"));
    }

    /** The runtime with the handler's name, or a missing node. */
    JsonNode handler() {
        return Handler.PLUGINS.stream()
                .map(plugin -> runtimes(settings, plugin).path(Names.RUNTIME_HANDLER))
                .filter(JsonNode::isObject)
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** All settings but these runtimes and the list of imports. */
    JsonNode without(List<String> runtimes) {
        ObjectNode rest = settings.deepCopy();
        rest.remove("imports");
        for (String plugin : Handler.PLUGINS) {
            if (runtimes(rest, plugin) instanceof ObjectNode named) {
                named.remove(runtimes);
            }
        }
        return rest;
    }

    static JsonNode runtimes(JsonNode settings, String plugin) {
        return settings.path("plugins").path(plugin).at("/containerd/runtimes");
    }
}
