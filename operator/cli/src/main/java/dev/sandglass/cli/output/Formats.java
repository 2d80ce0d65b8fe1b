package dev.sandglass.cli.output;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Writes values for people. */
public final class Formats {
    private static final List<String> SIZE_UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private Formats() {}

    /** Messages quote guests, which must not get to steer the user's terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n]]", " ");
    }

    static String oneLine(String text) {
        return printable(text).replace('\n', ' ');
    }

    static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** In its largest unit, as kubectl gives an age. */
    static String age(Duration age) {
        if (age.toDays() >= 2) {
            return age.toDays() + "d";
        }
        if (age.toHours() >= 2) {
            return age.toHours() + "h";
        }
        return age.toMinutes() >= 2 ? age.toMinutes() + "m" : Math.max(0, age.toSeconds()) + "s";
    }

    static String size(long bytes) {
        String text = bytes + " B";
        double size = bytes;
        for (String unit : SIZE_UNITS) {
            size /= 1024;
            if (size >= 1) {
                text = String.format(Locale.ROOT, "%.1f %s", size, unit);
            }
        }
        return text;
    }

    /** Aligns the columns of rows of one length. */
    public static String table(List<List<String>> rows) {
        StringBuilder text = new StringBuilder();
        int[] widths = IntStream.range(0, rows.isEmpty() ? 0 : rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = oneLine(row.get(column));
                line.append(cell).append(" ".repeat(widths[column] - cell.length() + 3));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
