package dev.sandglass.node.install.config;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Edits a file of containerd's as text, in one marked block. The block's first line notes what else was added for it, so
 * that the file can be put back byte for byte.
 */
final class ConfigText {
    private static final String BEGIN = "# BEGIN sandglass: the node agent rewrites this block";
    private static final String MADE_FILE = ", and made this file";
    private static final String ENDED_LINE = ", and ended the line above";
    private static final String END = "# END sandglass";
    private static final Pattern BLOCK =
            Pattern.compile("(?ms)^(# BEGIN sandglass[^\\n]*).*?^# END sandglass[^\\n]*\\n?");
    private static final TomlMapper TOML = new TomlMapper();

    private ConfigText() {}

    static boolean hasBlock(Optional<String> text) {
        return text.filter(BLOCK.asPredicate()).isPresent();
    }

    /**
     * The text with these settings as its only block.
     *
     * @param text empty if there is no such file
     * @param base what a new file begins with
     */
    static String withBlock(Optional<String> text, String base, String settings) {
        Optional<String> own = withoutBlock(text, base);
        String start = own.orElse(base);
        boolean openLine = !start.isEmpty() && !start.endsWith("\n");
        return start + (openLine ? "\n" + BEGIN + ENDED_LINE : BEGIN + (own.isEmpty() ? MADE_FILE : "")) + "\n"
                + settings + END + "\n";
    }

    /** The text as it was before its block; empty if the agent made the file and nobody has added to it. */
    static Optional<String> withoutBlock(Optional<String> text, String base) {
        Matcher block = BLOCK.matcher(text.orElse(""));
        if (!block.find()) {
            return text;
        }
        String notes = block.group(1);
        boolean isLast = block.end() == block.regionEnd();
        String own = block.replaceAll("");
        if (notes.contains(MADE_FILE) && own.equals(base)) {
            return Optional.empty();
        }
        return Optional.of(notes.contains(ENDED_LINE) && isLast ? own.replaceFirst("\\n\\z", "") : own);
    }

    static JsonNode parse(String config) throws IOException {
        try {
            return TOML.readTree(config);
        } catch (JsonProcessingException e) {
            throw new IOException("containerd's configuration is not valid TOML: " + e.getOriginalMessage(), e);
        }
    }

    static String write(Object settings) throws IOException {
        return TOML.writeValueAsString(settings);
    }
}
