package dev.sandglass.node.clock;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The C library reads what is written. */
class ZoneFileTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Europe/Berlin       | 2028-03-26T00:59:59Z | 01:59 +0100 CET
            Europe/Berlin       | 2028-03-26T01:00:00Z | 03:00 +0200 CEST
            Europe/Berlin       | 1970-01-01T00:00:00Z | 01:00 +0100 CET
            America/New_York    | 2261-07-01T12:00:00Z | 08:00 -0400 EDT
            Australia/Sydney    | 2040-01-01T00:00:00Z | 11:00 +1100 AEDT
            Asia/Kolkata        | 2030-01-01T00:00:00Z | 05:30 +0530 IST
            Etc/GMT-3           | 2030-01-01T00:00:00Z | 03:00 +0300 +03
            UTC                 | 2030-01-01T00:00:00Z | 00:00 +0000 UTC
            """)
    void dateShowsTheLocalTime(ZoneId zone, Instant at, String local, @TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("zone"), ZoneFile.of(zone));
        ProcessBuilder date = new ProcessBuilder("date", "-d", "@" + at.getEpochSecond(), "+%R %z %Z");
        date.environment().put("TZ", ":" + file);

        assertThat(date.start().inputReader().readLine()).isEqualTo(local);
    }
}
