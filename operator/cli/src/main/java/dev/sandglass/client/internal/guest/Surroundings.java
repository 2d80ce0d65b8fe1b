package dev.sandglass.client.internal.guest;

import dev.sandglass.api.clock.InvalidValueException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A command's working folder and added variables. Kubernetes' exec has neither, so the guest's sh sets them and then
 * becomes the command. They are arguments of a fixed script, and are never read as part of one.
 *
 * @param folder null for the container's own
 */
public record Surroundings(@Nullable String folder, Map<String, String> variables) {
    public static final Surroundings NONE = new Surroundings(null, Map.of());

    static final int NO_FOLDER = 125;
    static final int NO_PROGRAM = 127;

    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final String PREPARE = "[ -z \"$1\" ] || cd -P \"$1\" 2>/dev/null || exit " + NO_FOLDER + "; shift;"
            + " while [ \"$1\" != -- ]; do export \"$1\"; shift; done; shift;"
            + " command -v -- \"$1\" >/dev/null || exit " + NO_PROGRAM;

    /** Throws {@link InvalidValueException} if it can name no folder. */
    public Surroundings in(String newFolder) {
        if (newFolder.isEmpty()) {
            throw new InvalidValueException("the working folder is empty; name one, such as /tmp");
        }
        return new Surroundings(GuestText.checked("the working folder", newFolder), variables);
    }

    /** Throws {@link InvalidValueException} if a shell cannot set it. */
    public Surroundings with(String name, String value) {
        if (!NAME.matcher(name).matches()) {
            throw new InvalidValueException(
                    "the variable",
                    name,
                    "has a name that a shell cannot set",
                    "use letters, digits and _, or begin the command with env NAME=VALUE");
        }
        Map<String, String> more = new LinkedHashMap<>(variables);
        more.put(name, GuestText.checked("the variable " + name, value));
        return new Surroundings(folder, more);
    }

    boolean needsShell() {
        return !equals(NONE);
    }

    List<String> around(List<String> command) {
        return needsShell() ? script(PREPARE + "; exec \"$@\"", command) : command;
    }

    /** Ends as {@link #around} does if that cannot start the command, and otherwise with 0. */
    List<String> rehearsal(List<String> command) {
        return script(PREPARE, command);
    }

    /** With ./ a relative path has a folder, is not looked up in CDPATH, and cannot pass for an option. */
    static String explicit(String path) {
        return path.startsWith("/") ? path : "./" + path;
    }

    private List<String> script(String text, List<String> command) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", text, "sh", folder == null ? "" : explicit(folder)));
        variables.forEach((name, value) -> words.add(name + "=" + value));
        words.add("--");
        words.addAll(command);
        return words;
    }
}
