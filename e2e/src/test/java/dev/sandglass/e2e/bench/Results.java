package dev.sandglass.e2e.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows of a run. Both files are rewritten after each, so a case that breaks loses no earlier figure. */
final class Results {
    private static final List<String> HEADINGS = List.of("case", "measured", "baseline", "ratio", "target", "holds");

    private final Path folder;
    private final Instant startedAt = Instant.now();
    private final List<Row> rows = new ArrayList<>();

    /** A row without a baseline has no ratio, and one without a target no verdict. */
    record Row(Samples measured, Samples baseline, Double ratio, String target, Boolean holds) {
        List<String> cells() {
            return List.of(
                    measured.what(),
                    figure(measured),
                    baseline == null ? "-" : figure(baseline) + " (" + baseline.what() + ")",
                    ratio == null ? "-" : String.format(Locale.ROOT, "%.2f", ratio),
                    target == null ? "-" : target,
                    holds == null ? "-" : holds ? "yes" : "NO");
        }

        private static String figure(Samples samples) {
            return String.format(Locale.ROOT, "%.1f %s", samples.median(), samples.unit());
        }
    }

    Results(Path folder) {
        this.folder = folder;
    }

    /** Adds a row. The baseline and the goal may be null. */
    void add(Samples measured, Samples baseline, Goal goal) throws IOException {
        rows.add(new Row(
                measured,
                baseline,
                baseline == null ? null : measured.median() / baseline.median(),
                goal == null ? null : goal.text(measured.unit()),
                goal == null ? null : goal.holds(measured, baseline)));
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("results.txt"), table());
        new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValue(folder.resolve("results.json").toFile(), run());
    }

    private Map<String, Object> run() throws IOException {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.replaceFirst(".*?: ", ""))
                .findFirst()
                .orElse("");
        return new TreeMap<>(Map.of(
                "startedAt", startedAt.toString(),
                "processor", processor,
                "cores", Runtime.getRuntime().availableProcessors(),
                "kernel", System.getProperty("os.version"),
                "loadAverage", ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(),
                "rows", rows));
    }

    private String table() {
        List<List<String>> lines = Stream.concat(
                        Stream.of(HEADINGS), rows.stream().map(Row::cells))
                .toList();
        String format = IntStream.range(0, HEADINGS.size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return lines.stream()
                .map(line -> format.formatted(line.toArray()).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
