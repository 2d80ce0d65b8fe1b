package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.e2e.harness.UserShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A fenced block of the README or of a page under docs/. */
public record Example(String page, int line, String language, String text) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)[^\\n]*\\n(.*?)^ *```");
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss z uuuu", Locale.US);

    /** Reads what {@code date -u} has printed. */
    public static Instant date(String printed) {
        return Instant.from(DATE.parse(printed.strip()));
    }

    /** Proves that {@code date -u} has printed, not long ago, a time that is so many days ahead. */
    public static void assertDaysFromNow(String printed, int days) {
        assertThat(date(printed)).isCloseTo(Instant.now().plus(Duration.ofDays(days)), within(Duration.ofMinutes(5)));
    }

    static List<Path> pages() throws IOException {
        Path root = Project.find().root();
        List<Path> pages = new ArrayList<>(List.of(root.resolve("README.md")));
        try (Stream<Path> files = Files.walk(root.resolve("docs"))) {
            files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        return pages;
    }

    static List<Example> all() throws IOException {
        Path root = Project.find().root();
        List<Example> examples = new ArrayList<>();
        for (Path page : pages()) {
            examples.addAll(parse(root.relativize(page).toString(), Files.readString(page)));
        }
        return examples;
    }

    static List<Example> parse(String page, String markdown) {
        return BLOCK.matcher(markdown)
                .results()
                .map(block -> new Example(
                        page,
                        (int) markdown.substring(0, block.start()).lines().count() + 1,
                        block.group(2),
                        block.group(3).indent(-block.group(1).length())))
                .toList();
    }

    /** The one block of that page with those words. */
    static Example find(String page, String words) throws IOException {
        List<Example> found = all().stream()
                .filter(example -> example.page.equals(page) && example.text.contains(words))
                .toList();
        assertThat(found).as("the examples in %s with \"%s\"", page, words).hasSize(1);
        return found.get(0);
    }

    /** Fills in a placeholder, or changes what cannot run in a test. */
    public Example replace(String written, String wanted) {
        assertThat(text).as(toString()).contains(written);
        return new Example(page, line, language, text.replace(written, wanted));
    }

    /** Does what "Save this as" tells the reader to do. */
    void saveAs(String file, UserShell shell) throws IOException {
        Disk.write(shell.home().resolve(file), text);
    }

    /**
     * Runs each "$ " line of a console block, and returns what each printed. Output that the block shows must be the same,
     * but for numbers, dates and random names.
     */
    public List<String> type(UserShell shell) {
        List<String> outputs = new ArrayList<>();
        for (String step : ("\n" + text).substring("\n$ ".length()).split("\n\\$ ", -1)) {
            String[] commandAndShown = (step + "\n").split("(?<!\\\\)\n", 2);
            String printed = shell.bash(commandAndShown[0]).output();
            if (!commandAndShown[1].isBlank()) {
                assertThat(shape(printed)).as("%s printed %s", this, printed).isEqualTo(shape(commandAndShown[1]));
            }
            outputs.add(printed);
        }
        return outputs;
    }

    static String shape(String output) {
        return output.strip()
                // A random name need not have a digit.
                .replaceAll("\\S+-[0-9a-f]{8}\\b", "#")
                .replaceAll("\\b[A-Z][a-z]{2} [A-Z][a-z]{2}(?= +\\d)|\\S*\\d\\S*( (B|[KMG]iB)\\b)?", "#")
                .replaceAll(" +", " ");
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }
}
