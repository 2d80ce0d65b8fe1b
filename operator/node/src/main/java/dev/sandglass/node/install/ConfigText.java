package dev.sandglass.node.install;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.sandglass.api.node.Names;
import java.io.IOException;
import java.util.regex.Pattern;

/** Edits containerd's configuration as text, in one marked block, so that everything else in it stays as written. */
final class ConfigText {
    private static final String BEGIN = "# BEGIN sandglass: the node agent rewrites this block";
    private static final String END = "# END sandglass";
    private static final Pattern BLOCK = Pattern.compile("(?ms)^# BEGIN sandglass.*?^# END sandglass[^\\n]*\\n?");

    private static final Pattern HANDLER_TABLE =
            Pattern.compile("(?m)^\\s*\\[.*\\.runtimes\\.[\"']?" + Names.RUNTIME_HANDLER + "[\"']?]");

    private ConfigText() {}

    /** A configuration file with the handler. One that is absent or empty becomes version 2, which all releases read. */
    static String withHandler(String config, Handler handler) throws IOException {
        String own = withoutBlock(config);
        JsonNode settings = parse(own);
        if (settings.isEmpty()) {
            own = endedLine(own) + "version = 2\n";
            settings = parse(own);
        }
        int version = versionOf(settings);
        JsonNode runtimes = settings.path("plugins").path(criPlugin(version)).at("/containerd/runtimes");
        if (runtimes.has(Names.RUNTIME_HANDLER)) {
            return own; // The administrator manages the handler.
        }
        String runc = runtimes.isEmpty() ? runcForContainerd1(version) : "";
        String edited = endedLine(own) + block(runc + handlerTables(version, handler));
        parse(edited);
        return edited;
    }

    /** A k3s template with the handler. k3s renders its configuration anew at each start, so only a template lasts. */
    static String templateWithHandler(String template, int version, Handler handler) {
        String own = withoutBlock(template);
        if (HANDLER_TABLE.matcher(own).find()) {
            return own; // The administrator manages the handler.
        }
        return (own.isBlank() ? "{{ template \"base\" . }}\n" : endedLine(own))
                + block(handlerTables(version, handler));
    }

    static JsonNode parse(String config) throws IOException {
        try {
            return new TomlMapper().readTree(config);
        } catch (JsonProcessingException e) {
            throw new IOException("containerd's configuration is not valid TOML: " + e.getOriginalMessage(), e);
        }
    }

    static int versionOf(JsonNode settings) {
        return settings.path("version").asInt(1);
    }

    /** In containerd 1.x, a file that names any runtime replaces the built-in list, default runtime and all. */
    private static String runcForContainerd1(int version) {
        return "[%s.runc]\n  runtime_type = \"%s\"\n".formatted(table(version), Handler.SHIM);
    }

    private static String handlerTables(int version, Handler handler) {
        String table = table(version) + "." + Names.RUNTIME_HANDLER;
        return """
                [%s]
                  runtime_type = "%s"
                  pod_annotations = ["%s"]
                [%s.options]
                  BinaryName = "%s"
                  Root = "%s"
                  SystemdCgroup = %s
                """.formatted(
                        table,
                        Handler.SHIM,
                        Handler.POD_ANNOTATIONS,
                        table,
                        handler.launcher(),
                        Handler.STATE_FOLDER,
                        handler.systemdCgroup());
    }

    private static String table(int version) {
        return "plugins.\"" + criPlugin(version) + "\".containerd.runtimes";
    }

    private static String criPlugin(int version) {
        return switch (version) {
            case 1 -> "cri";
            case 2 -> "io.containerd.grpc.v1.cri";
            default -> "io.containerd.cri.v1.runtime";
        };
    }

    private static String block(String tables) {
        return BEGIN + "\n" + tables + END + "\n";
    }

    private static String withoutBlock(String text) {
        return BLOCK.matcher(text).replaceAll("");
    }

    private static String endedLine(String text) {
        return text.isEmpty() || text.endsWith("\n") ? text : text + "\n";
    }
}
