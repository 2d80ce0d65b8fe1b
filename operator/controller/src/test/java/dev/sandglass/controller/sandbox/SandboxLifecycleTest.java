package dev.sandglass.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxLifecycleTest {
    /** Each row is a history, in the words of {@link Story#play}, and the decision at its end. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply                                    | PENDING   | STARTING          | 1 | Rest
            apply run                                | PENDING   | WAITING_FOR_CLOCK | 1 | Rest
            apply report                             | PENDING   | STARTING          | 1 | Rest
            apply report run                         | RUNNING   | RUNNING           | 1 | Rest
            apply report run unready                 | RUNNING   | POD_NOT_READY     | 1 | Rest
            apply misreport run                      | RUNNING   | CLOCK_MISMATCH    | 1 | Rest
            apply report run succeed                 | COMPLETED | COMPLETED         | 1 | Rest
            apply succeed                            | COMPLETED | WAITING_FOR_CLOCK | 1 | Rest
            apply succeed report                     | COMPLETED | COMPLETED         | 1 | Rest
            apply report run fail                    | FAILED    | POD_FAILED        | 1 | Rest
            apply report run succeed gone            | COMPLETED | COMPLETED         | 1 | Rest
            apply report run fail gone               | FAILED    | POD_FAILED        | 1 | Rest
            apply report run fail edit               | FAILED    | POD_FAILED        | 1 | Rest
            apply report run fail edit recreate      | PENDING   | RESTARTING        | 1 | DeletePod
            apply report run edit                    | RUNNING   | RUNNING           | 1 | Rest
            apply report run recreate                | RUNNING   | RUNNING           | 1 | Rest
            apply report run recreate respell        | RUNNING   | RUNNING           | 1 | Rest
            apply report run recreate edit           | PENDING   | RESTARTING        | 1 | DeletePod
            apply report run recreate edit terminate | PENDING   | RESTARTING        | 1 | Rest
            apply edit                               | PENDING   | RESTARTING        | 1 | DeletePod
            apply report run gone                    | PENDING   | REPLACING_POD     | 1 | Retry
            apply report run gone wait               | PENDING   | STARTING          | 2 | Rest
            apply report run terminate succeed       | PENDING   | REPLACING_POD     | 1 | Rest
            apply report run evict                   | PENDING   | REPLACING_POD     | 1 | Retry
            apply report run evict wait              | PENDING   | REPLACING_POD     | 1 | DeletePod
            apply failOnLoss report run evict        | FAILED    | POD_LOST          | 1 | Rest
            apply failOnLoss report run gone wait    | FAILED    | POD_LOST          | 1 | Rest
            apply failOnLoss recreate edit gone      | PENDING   | STARTING          | 2 | Rest
            apply failOnLoss edit respell gone       | PENDING   | STARTING          | 2 | Rest
            spoil                                    | PENDING   | INVALID_SPEC      | 0 | Rest
            apply report run recreate spoil          | RUNNING   | INVALID_SPEC      | 1 | Rest
            apply report run spoil gone              | PENDING   | INVALID_SPEC      | 1 | Rest
            apply failOnLoss run spoil gone mend     | FAILED    | POD_LOST          | 1 | Rest
            foreign                                  | PENDING   | NAME_TAKEN        | 0 | Retry
            foreign gone                             | PENDING   | STARTING          | 1 | Rest
            quota                                    | PENDING   | QUOTA_EXCEEDED    | 0 | Retry
            apply report run forgetStatus            | RUNNING   | RUNNING           | 1 | Rest
            """)
    void decides(String history, Phase phase, Reason reason, long starts, String step) {
        Story story = new Story();
        Decision decision = story.play(history);

        assertThat(decision.status().phase()).isEqualTo(phase);
        assertThat(decision.verdict().reason()).isEqualTo(reason);
        assertThat(decision.status().starts()).isEqualTo(starts);
        assertThat(decision.step().getClass().getSimpleName()).isEqualTo(step);
        assertThat(decision.status().conditions())
                .filteredOn(condition -> condition.getType().matches("Ready|Reconciling|Stalled"))
                .extracting(Condition::getStatus)
                .containsExactlyInAnyOrder("True", "False", "False");
        if (decision.step() instanceof Decision.Rest) {
            assertThat(story.play("wait").status()).as("the status, later").isEqualTo(decision.status());
        }
    }

    @Test
    void clockComesFromTheReportAndNeverFromTheSpec() {
        Story story = new Story();
        assertThat(story.play("apply run").status().clock()).isNull();
        assertThat(story.play("report edit").status().clockSummary()).isEqualTo("-30d");
        assertThat(story.play("gone").status().clock()).isNull();
    }

    @Test
    void failureKeepsItsExitCodeAndCause() {
        Decision decision = new Story().play("apply report run fail gone");

        assertThat(decision.status().exitCode()).isEqualTo(137);
        assertThat(decision.verdict().message()).contains("main exited with code 137 (OOMKilled)");
    }

    @Test
    void refusedPodIsTriedAgainEverLessOftenButAtLeastEachMinute() {
        Story story = new Story();
        assertThat(story.play("quota").step()).isEqualTo(new Decision.Retry(Duration.ofSeconds(1)));
        assertThat(story.play("wait").step()).isEqualTo(new Decision.Retry(Duration.ofSeconds(30)));
        assertThat(story.play("wait wait").step()).isEqualTo(new Decision.Retry(Duration.ofMinutes(1)));
    }
}
