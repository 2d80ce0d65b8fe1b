package dev.sandglass.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.node.Names;
import dev.sandglass.controller.status.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edits of a running clock. Each history is in the words of {@link Story#play}. */
class ClockEditsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP clock.rate=60 again                                  | WAITING_FOR_CLOCK | -30d           |
            UP clock.rate=60 steered                                | RUNNING           | -30d (60x)     |
            UP clock.rate=60! again steered                         | RUNNING           | -30d (60x)     |
            UP clock.rate=60 steered clock.rate=2 again             | WAITING_FOR_CLOCK | -30d (60x)     |
            UP clock.rate=60 steered clock.rate= steered            | RUNNING           | -30d           |
            recreate UP clock.advance=1d steered                    | RUNNING           | -30d (+1d)     |
            noClock&recreate UP clock.rate=0 steered                | RUNNING           | node (0x)      |
            noClock UP clock.rate=0 steered noClock steered         | RUNNING           | node           |
            UP clock.advance=2d&clock.step=1m halfway               | ADVANCING         | -30d (+1d)     |
            UP clock.advance=2d&clock.step=1m halfway steered       | RUNNING           | -30d (+2d)     |
            startTimeout=1m&clock.advance=2d&clock.step=1m halfway run wait wait | ADVANCING | -30d (+1d) |
            UP pause obey clock.rate=60 again                       | WAITING_FOR_CLOCK | -30d           |
            UP pause obey clock.advance=2d&clock.step=1m halfway    | PAUSED            | -30d (+1d)     |
            UP inPlace&edit again                                   | WAITING_FOR_CLOCK | -30d           |
            UP inPlace&edit steered                                 | RUNNING           | +365d          |
            UP inPlace&edit steered recreate                        | RUNNING           | +365d          |
            UP inPlace&edit steered updatePolicy=OnNextStart respell | RUNNING          | +365d          | clock -30d
            UP inPlace&edit&newImage steered                        | RUNNING           | +365d          | pod
            UP inPlace&edit&newImage steered oldImage               | RUNNING           | +365d          |
            UP inPlace&clock.timeZone=UTC                           | RUNNING           | -30d           | pod
            UP edit&clock.reset=a steered                           | RUNNING           | -30d           | clock +365d
            recreate UP clock.onRestore=Continue                    | RUNNING           | -30d           |
            UP clock.rate=60 oldHook                                | RESTART_NEEDED    | -30d           |
            UP clock.rate=60 oldHook clock.rate= again              | WAITING_FOR_CLOCK | -30d           |
            UP clock.rate=60 oldHook clock.rate= steered            | RUNNING           | -30d           |
            noClock UP clock.rate=60 oldHook noClock oldHookAgrees  | RUNNING           | node           |
            UP clock.advance=2d&clock.step=1m lastStep              | ADVANCING         | -30d (+2d)     |
            UP inPlace&edit oldHook                                 | RESTART_NEEDED    | -30d           |
            UP inPlace&noClock&clock.follow=c again                 | WAITING_FOR_CLOCK | -30d           |
            UP clock.rate=60 steered inPlace&noClock&clock.follow=c steered | RUNNING   | clock/c        |
            UP clock.rate=60 steered noClock&clock.follow=c again   | RUNNING           | -30d (60x)     | clock clock/c
            noClock&clock.follow=c UP noClock&clock.advance=1d again | RUNNING          | clock/c        | clock node
            noClock&clock.follow=c UP inPlace&noClock&clock.rate=2 steered | RUNNING    | node (2x)      |
            UP clock.rate=60 steered clock.rate=fast                | INVALID_CLOCK     | -30d (60x)     |
            """)
    void editActsOnTheSamePodAndIsReadyOnceTheNodeHasIt(String history, Reason reason, String summary, String waiting) {
        Decision decision = new Story().play(history);

        assertThat(decision.verdict().reason()).isEqualTo(reason);
        assertThat(decision.status().clockSummary()).isEqualTo(summary);
        assertThat(decision.status().waitingEdit()).isEqualTo(waiting);
        assertThat(decision.status().starts()).isOne();
        assertThat(decision.step()).isInstanceOf(Decision.Rest.class);
    }

    @Test
    void statusWaitsForTheNodesAnswerSoThatAChangeCostsItOneWrite() {
        assertThat(new Story().play("UP clock.rate=60").isBrief()).isTrue();
    }

    @Test
    void refusedSetThatIsUndoneLeavesNothingOnThePod() {
        Story story = new Story();

        Decision decision =
                story.play("UP inPlace&edit&clock.reset=a oldHook updatePolicy=OnNextStart&respell steered");

        assertThat(decision.verdict().reason()).isEqualTo(Reason.RUNNING);
        assertThat(decision.status().waitingEdit()).isNull();
        assertThat(story.pod().getMetadata().getAnnotations())
                .containsEntry(Names.CLOCK_OFFSET_ANNOTATION, "-2592000")
                .doesNotContainKey(Names.CLOCK_RESET_ANNOTATION);
    }

    @Test
    void recreateRestartsForAnEditBackToTheClockThatASetHasLeft() {
        assertThat(new Story()
                        .play("UP inPlace&edit steered recreate&respell")
                        .verdict()
                        .reason())
                .isEqualTo(Reason.RESTARTING);
    }
}
