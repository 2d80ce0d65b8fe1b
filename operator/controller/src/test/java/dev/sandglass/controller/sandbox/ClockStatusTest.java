package dev.sandglass.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.sandbox.SandboxStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the status tells of a guest's clock beside its options. Each history is in the words of {@link Story#play}. */
class ClockStatusTest {
    /** The node's date begins at 2026-01-01, and each snapshot has the guest's 2025-03-01T00:01:53.250Z. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            startDate UP SAVED BACK report run                          | back by 1m53s
            noClock&fromBase base captured hold report run              | forward by 305d23h58m7s
            fromBase base captured hold report run                      | forward by 275d23h58m7s
            fromBase base captured hold wait report run                 | forward by 275d23h59m7s
            fromBase base captured hold run wait deleted lagging        | forward by 275d23h58m7s
            fromBase base captured hold report run wait run             | forward by 275d23h58m7s
            fromBase base captured hold report run succeed gone         | forward by 275d23h58m7s
            fromBase base captured hold report run wait gone again again report run | forward by 275d23h59m7s
            UP                                                          |
            fromBase base captured hold run                             |
            fromBase base captured hold filling run                     |
            fromBase base captured hold restoreFails&run                |
            UP SAVED BACK report run SAVED                              |
            UP SAVED BACK report run gone again report run              |
            """)
    void restoreTellsTheDateOfItsCaptureAndTheJump(String history, String jump) {
        Restored restored = new Story().play(history).status().restored();

        if (jump == null) {
            assertThat(restored).isNull();
        } else {
            assertThat(restored.describe()).endsWith("at the guest's 2025-03-01T00:01:53Z; its date jumped " + jump);
        }
    }

    @Test
    void eachRestoreIsNewsOnce() {
        Story story = new Story();
        SandboxStatus starting =
                story.play("fromBase base captured hold report").status();
        Decision running = story.play("run");

        assertThat(running.restoreSince(starting)).map(Restored::snapshot).contains("base");
        assertThat(story.play("lagging").restoreSince(running.status())).isEmpty();
        assertThat(story.play("gone again again report run").restoreSince(running.status()))
                .isPresent();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP               |
            UP lagging       | 3.5s
            UP lagging SAVED |
            """)
    void lagIsWhatFreezesHaveCostThisStart(String history, String lag) {
        assertThat(new Story().play(history).status().lag()).isEqualTo(lag);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP edit                | clock +365d
            UP startDate           | clock 2025-03-01T00:00:00Z
            UP noClock             | clock node (pause: continue)
            UP runsOn              | clock -30d (pause: continue)
            UP newImage            | pod
            UP network=None        | pod
            UP edit network=None   | clock +365d, pod
            UP pause obey edit     | clock +365d
            UP succeed edit        | clock +365d
            UP succeed edit gone   | spec
            UP SAVED BACK report run edit | clock +365d
            UP edit respell        |
            UP ttl=1h              |
            UP edit spoil          |
            UP edit SAVED          |
            UP edit recreate       |
            """)
    void waitingEditSaysWhatTheNextStartChanges(String history, String edit) {
        assertThat(new Story().play(history).status().waitingEdit()).isEqualTo(edit);
    }
}
