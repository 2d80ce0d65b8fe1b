package dev.sandglass.cli.options;

import dev.sandglass.api.clock.Durations;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Finds a duration or a date that the shell has split at a space. It looks only once a command line has been refused,
 * since in {@code pause --timeout 30 days} the last word may well be a sandbox's name.
 */
public final class MissingQuotes {
    private static final Pattern TERMS = Pattern.compile("\\d[\\d.]*([a-zA-Z]+[\\d.]*)*");
    private static final Pattern TIME_OR_ZONE = Pattern.compile("(?i)[+-]?\\d\\d[\\d:.,+-]*(Z|UTC)?|Z|UTC");

    /** The words that go on with a value, by the label of its option. */
    private static final Map<String, Predicate<String>> CONTINUATIONS =
            Map.of("DURATION", TERMS.asMatchPredicate().or(Durations::isUnit), "DATE", TIME_OR_ZONE.asMatchPredicate());

    private MissingQuotes() {}

    /** Returns the error itself if quotes are not its cause. */
    public static ParameterException explain(ParameterException usageError, String[] arguments) {
        List<String> words = Stream.of(arguments)
                .takeWhile(word -> !word.equals("--"))
                .flatMap(word -> word.startsWith("--") ? Stream.of(word.split("=", 2)) : Stream.of(word))
                .toList();
        for (OptionSpec option : usageError.getCommandLine().getCommandSpec().options()) {
            Predicate<String> continues = CONTINUATIONS.get(option.paramLabel());
            int at = words.indexOf(option.longestName());
            if (continues == null || at < 0) {
                continue;
            }
            String rest = words.stream().skip(at + 2L).takeWhile(continues).collect(Collectors.joining(" "));
            if (!rest.isEmpty()) {
                return new ParameterException(
                        usageError.getCommandLine(),
                        "a value with a space needs quotes; write %s \"%s %s\""
                                .formatted(option.longestName(), words.get(at + 1), rest),
                        usageError);
            }
        }
        return usageError;
    }
}
