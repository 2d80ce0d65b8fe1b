package dev.sandglass.cli.output;

import dev.sandglass.client.internal.Progress;
import java.io.PrintWriter;
import java.time.Duration;

/** One line on a terminal, which tells what is being waited for, and is wiped afterwards. */
public final class ProgressLine implements Progress {
    private static final String WIPE = "\r\033[K";
    // A line that wrapped could not be wiped.
    private static final String NO_WRAP = "\033[?7l";
    private static final String WRAP = "\033[?7h";

    private static final int BAR_WIDTH = 20;

    private final PrintWriter terminal;
    private String shown = "";

    public ProgressLine(PrintWriter terminal) {
        this.terminal = terminal;
    }

    @Override
    public void waiting(String forWhat, Duration elapsed) {
        String line = "[" + elapsed.toSeconds() + "s] " + Formats.oneLine(forWhat);
        if (!line.equals(shown)) {
            show(NO_WRAP + line + WRAP);
            shown = line;
        }
    }

    @Override
    public void advancing(String forWhat, double share, Duration elapsed) {
        int filled = (int) (share * BAR_WIDTH);
        String bar = "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled);
        waiting("[" + bar + "] " + (int) (share * 100) + "% " + forWhat, elapsed);
    }

    @Override
    public void done() {
        if (!shown.isEmpty()) {
            show("");
            shown = "";
        }
    }

    private void show(String line) {
        terminal.print(WIPE + line);
        terminal.flush();
    }
}
