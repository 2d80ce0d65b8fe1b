package dev.sandglass.controller.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.sandbox.Sandbox;
import dev.sandglass.controller.lease.LeaseBinder;
import dev.sandglass.controller.pod.PodContext;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.status.Reason;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxLifecycleTest {
    /** Each row is a history, in the words of {@link Story#play}, and the decision at its end. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply                                    | PENDING   | STARTING          | 1 | Rest
            apply run                                | PENDING   | WAITING_FOR_CLOCK | 1 | Rest
            apply report                             | PENDING   | STARTING          | 1 | Rest
            apply report run                         | RUNNING   | RUNNING           | 1 | Rest
            apply report run unready                 | RUNNING   | POD_NOT_READY     | 1 | Rest
            network=None report run                  | RUNNING   | RUNNING           | 1 | Rest
            network=None exposed report run          | RUNNING   | CLOCK_MISMATCH    | 1 | Rest
            apply misreport run                      | RUNNING   | CLOCK_MISMATCH    | 1 | Rest
            apply report run succeed                 | COMPLETED | COMPLETED         | 1 | Rest
            apply succeed                            | COMPLETED | WAITING_FOR_CLOCK | 1 | Rest
            apply succeed report                     | COMPLETED | COMPLETED         | 1 | Rest
            apply report run fail                    | FAILED    | POD_FAILED        | 1 | Rest
            apply report run succeed gone            | COMPLETED | COMPLETED         | 1 | Rest
            apply report run fail gone               | FAILED    | POD_FAILED        | 1 | Rest
            apply report run fail edit               | FAILED    | POD_FAILED        | 1 | Rest
            apply report run fail edit recreate      | PENDING   | RESTARTING        | 1 | DeletePod
            UP OOMKilled                             | FAILED    | OUT_OF_MEMORY     | 1 | Rest
            UP OOMKilled gone                        | FAILED    | OUT_OF_MEMORY     | 1 | Rest
            UP fail OOMKilled                        | FAILED    | OUT_OF_MEMORY     | 1 | Rest
            UP OOMKilled edit recreate               | PENDING   | RESTARTING        | 1 | DeletePod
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
            apply report newSandbox run again        | RUNNING   | RUNNING           | 1 | Rest
            UP wait newSandbox                       | PENDING   | REPLACING_POD     | 1 | DeletePod
            UP newSandbox again                      | PENDING   | REPLACING_POD     | 1 | Retry
            UP wait newSandbox gone newSandbox run   | RUNNING   | RUNNING           | 2 | Rest
            UP failOnLoss newSandbox again           | FAILED    | POD_LOST          | 1 | DeletePod
            UP wait Unknown                          | PENDING   | REPLACING_POD     | 1 | DeletePod
            UP wait ContainerStatusUnknown           | PENDING   | REPLACING_POD     | 1 | DeletePod
            UP failOnLoss Unknown again              | FAILED    | POD_LOST          | 1 | Rest
            apply failOnLoss recreate edit gone      | PENDING   | STARTING          | 2 | Rest
            apply failOnLoss edit respell gone       | PENDING   | STARTING          | 2 | Rest
            spoil                                    | PENDING   | INVALID_SPEC      | 0 | Rest
            apply report run recreate spoil          | RUNNING   | INVALID_SPEC      | 1 | Rest
            apply report run spoil gone              | PENDING   | INVALID_SPEC      | 1 | Rest
            apply failOnLoss run spoil gone mend     | FAILED    | POD_LOST          | 1 | Rest
            foreign                                  | PENDING   | NAME_TAKEN        | 0 | BackOff
            foreign gone                             | PENDING   | STARTING          | 1 | Rest
            quota                                    | PENDING   | QUOTA_EXCEEDED    | 0 | BackOff
            apply report run forgetStatus            | RUNNING   | RUNNING           | 1 | Rest
            """)
    void decides(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP pause                            | RUNNING   | PAUSING           | 1 | AskNode
            UP pause again                      | RUNNING   | PAUSING           | 1 | Rest
            UP pause obey                       | PAUSED    | PAUSED            | 1 | Rest
            UP pause obey unready               | PAUSED    | PAUSED            | 1 | Rest
            UP unready pause                    | RUNNING   | PAUSING           | 1 | AskNode
            UP pause obey resume                | PAUSED    | RESUMING          | 1 | AskNode
            UP pause obey resume struggle       | PAUSED    | STATE_NOT_REACHED | 1 | Rest
            UP pause obey resume obey           | RUNNING   | RUNNING           | 1 | Rest
            UP pause obey unready resume obey   | RUNNING   | POD_NOT_READY     | 1 | Rest
            UP pause resume again               | RUNNING   | RESUMING          | 1 | Rest
            UP pause obey resume pause again    | PAUSED    | PAUSING           | 1 | Rest
            UP pause obey resume pause obey     | PAUSED    | PAUSED            | 1 | Rest
            pause report unready                | RUNNING   | POD_NOT_READY     | 1 | Rest
            pause report run                    | RUNNING   | PAUSING           | 1 | AskNode
            pause report run! unready           | RUNNING   | PAUSING           | 1 | AskNode
            pause! report run obey              | PAUSED    | PAUSED            | 1 | Rest
            UP httpProbe pause                  | RUNNING   | PAUSE_REFUSED     | 1 | Rest
            UP startupProbe pause               | RUNNING   | PAUSE_REFUSED     | 1 | Rest
            UP execProbe pause obey             | PAUSED    | PAUSED            | 1 | Rest
            UP pause obey spoil                 | PAUSED    | INVALID_SPEC      | 1 | Rest
            UP pause obey gone again report run | RUNNING   | PAUSING           | 2 | AskNode
            UP pause obey recreate edit         | PENDING   | RESTARTING        | 1 | DeletePod
            UP pause succeed                    | COMPLETED | COMPLETED         | 1 | Rest
            """)
    void pauses(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fork                                                    | PENDING | CAPTURING           | 0 | Rest
            fork&quota                                              | PENDING | SAVE_REFUSED        | 0 | BackOff
            fork sourceMissing                                      | PENDING | WAITING_FOR_SANDBOX | 0 | Rest
            fork captureFails                                       | PENDING | SNAPSHOT_FAILED     | 0 | Rest
            fork captureFails deleted                               | PENDING | CAPTURING           | 0 | Rest
            fork captured again hold                                | PENDING | STARTING            | 1 | Rest
            fork captured again hold report run                     | RUNNING | RUNNING             | 1 | DeleteSnapshot
            fork captured again hold report run again               | RUNNING | RUNNING             | 1 | Rest
            fork captured again hold report run! again              | RUNNING | RUNNING             | 1 | DeleteSnapshot
            fork captured again hold gone again again               | PENDING | STARTING            | 2 | Rest
            fork captured again hold report run gone again          | PENDING | CAPTURING           | 1 | Rest
            fork captured again hold report run SAVED BACK          | PENDING | STARTING            | 2 | Rest
            fork captured again hold restoreFails gone              | FAILED  | ENGINE_UNAVAILABLE  | 1 | DeleteSnapshot
            fork stop                                               | STOPPED | STOPPED             | 0 | DeleteSnapshot
            """)
    void forks(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply report started                     | true
            apply report                             |
            apply report started run                 |
            apply misreport started                  |
            apply filling started                    |
            apply readinessProbe report started      |
            apply sidecar report started             |
            pause report started                     |
            apply report started edit                | true
            recreate report started edit             |
            apply report started terminate           |
            clock.advance=1d halfway started         |
            clock.advance=1d steered started         | true
            """)
    void takesCommandsBeforeReadyOnlyWithItsClockAndNothingElseToWaitFor(String history, Boolean takes) {
        assertThat(new Story().play(history).status().takesCommands()).isEqualTo(takes);
    }

    @ParameterizedTest
    @CsvSource({"apply, main", "apply report run, main", "apply sidecar report run,", "apply report run gone,"})
    void namesTheContainerOnlyIfThereIsNoOther(String history, String container) {
        assertThat(new Story().play(history).status().container()).isEqualTo(container);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            apply report stop                  | STOPPED | STOPPING | 1 | DeletePod
            apply report started stop          | PENDING | STOPPING | 1 | Rest
            apply report started stop run      | RUNNING | STOPPING | 1 | AskNode
            apply report started edit          | PENDING | STARTING | 1 | Rest
            apply report started edit run      | RUNNING | RUNNING  | 1 | Rest
            """)
    void keepsTheWorkOfCommandsThatRanBeforeReady(
            String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ports&serviceQuota                         | PENDING | STARTING        | 1 | Rest
            ports&serviceQuota report run              | RUNNING | SERVICE_REFUSED | 1 | BackOff
            ports&serviceQuota report run serviceQuota | RUNNING | RUNNING         | 1 | Rest
            ports&serviceQuota report run pause        | RUNNING | PAUSING         | 1 | AskNode
            ports&serviceQuota report run SAVED        | STOPPED | STOPPED         | 1 | Rest
            fork&ports captured again hold serviceQuota report run | RUNNING | SERVICE_REFUSED | 1 | DeleteSnapshot
            UP recreate ports                          | RUNNING | RUNNING         | 1 | Rest
            UP recreate network=Internet               | PENDING | RESTARTING      | 1 | DeletePod
            """)
    void keepsItsNetwork(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            startTimeout=1m wait                       | FAILED    | START_TIMEOUT | 1 | DeletePod
            startTimeout=1m wait! report run           | FAILED    | START_TIMEOUT | 1 | DeletePod
            startTimeout=1m report run unready wait    | RUNNING   | POD_NOT_READY | 1 | Rest
            startTimeout=1m report run wait gone again | PENDING   | STARTING      | 2 | Rest
            startTimeout=1m report run gone again wait | FAILED    | START_TIMEOUT | 2 | DeletePod
            startTimeout=90s wait edit gone wait       | PENDING   | STARTING      | 2 | Rest
            startTimeout=90s wait gone again wait      | FAILED    | START_TIMEOUT | 2 | DeletePod
            pinned UP startTimeout=20s terminate wait gone      | PENDING | STARTING      | 2 | Rest
            pinned UP startTimeout=20s terminate wait wait gone | FAILED  | START_TIMEOUT | 1 | Rest
            pinned UP startTimeout=20s terminate gone wait      | FAILED  | START_TIMEOUT | 2 | DeletePod
            quota recreate startTimeout=1m wait again  | FAILED    | START_TIMEOUT | 0 | Rest
            startTimeout=1m report unready stop obey capturing wait          | PAUSED  | STOPPING      | 1 | Rest
            startTimeout=1m report unready stop obey captureFails obey wait  | RUNNING | SAVE_FAILED   | 1 | Rest
            startTimeout=1m report unready stop obey wait resume obey        | RUNNING | POD_NOT_READY | 1 | DeleteSnapshot
            startTimeout=1m report unready stop obey wait resume obey wait   | FAILED  | START_TIMEOUT | 1 | DeletePod
            startTimeout=1m report unready startupProbe stop wait resume     | RUNNING | POD_NOT_READY | 1 | Rest
            ttl=1m wait wait report run                | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=1m wait                             | EXPIRED   | EXPIRED       | 1 | DeletePod
            UP ttl=1m pause obey wait gone             | EXPIRED   | EXPIRED       | 1 | Rest
            UP ttl=1m wait gone ttl=1h                 | EXPIRED   | EXPIRED       | 1 | Rest
            UP ttl=1m ttl=1h wait                      | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=1m ttl=1M wait                      | RUNNING   | INVALID_SPEC  | 1 | Rest
            UP ttl=1m succeed wait                     | COMPLETED | COMPLETED     | 1 | Rest
            UP ttl=1m wait gone recreate edit again    | PENDING   | STARTING      | 2 | Rest
            UP ttl=1m SAVED recreate edit wait again   | EXPIRED   | EXPIRED       | 1 | Rest
            UP ttl=90s wait renew wait                 | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=90s wait renew wait wait            | EXPIRED   | EXPIRED       | 1 | DeletePod
            UP ttl=90s wait renew wait renew wait      | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=1m wait&wait&renew                  | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=1m wait gone renew                  | EXPIRED   | EXPIRED       | 1 | Rest
            ttl=90s renew wait report run wait         | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=90s wait spoil renew wait mend      | RUNNING   | RUNNING       | 1 | Rest
            UP ttl=90s SAVED wait renew wait           | STOPPED   | STOPPED       | 1 | Rest
            UP ttl=0s                                  | RUNNING   | INVALID_SPEC  | 1 | Rest
            UP deleteAfterFinished=-1s                 | RUNNING   | INVALID_SPEC  | 1 | Rest
            UP deleteAfterFinished=0s                  | RUNNING   | RUNNING       | 1 | Rest
            UP deleteAfterFinished=0s succeed          | COMPLETED | COMPLETED     | 1 | DeleteSandbox
            UP deleteAfterFinished=1m fail wait        | FAILED    | POD_FAILED    | 1 | DeleteSandbox
            UP deleteAfterFinished=1h fail wait        | FAILED    | POD_FAILED    | 1 | Rest
            """)
    void keepsLifetimes(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stop                                   | STOPPED | STOPPED            | 0 | Rest
            stop resume                            | PENDING | STARTING           | 1 | Rest
            apply stop                             | STOPPED | STOPPING           | 1 | DeletePod
            UP stop                                | RUNNING | STOPPING           | 1 | AskNode
            UP stop! again                         | RUNNING | STOPPING           | 1 | AskNode
            UP stop obey capturing                 | PAUSED  | STOPPING           | 1 | Rest
            UP stop obey captured                  | STOPPED | STOPPING           | 1 | DeletePod
            UP stop obey captured! again           | STOPPED | STOPPING           | 1 | DeletePod
            UP SAVED                               | STOPPED | STOPPED            | 1 | Rest
            UP noSave stop                         | STOPPED | STOPPING           | 1 | DeletePod
            UP base capturing noSave stop          | RUNNING | STOPPING           | 1 | Rest
            UP httpProbe stop                      | RUNNING | PAUSE_REFUSED      | 1 | Rest
            UP quota stop                          | RUNNING | SAVE_REFUSED       | 1 | BackOff
            UP stop obey captureFails obey         | RUNNING | SAVE_FAILED        | 1 | Rest
            UP stop obey captureFails obey deleted | RUNNING | STOPPING           | 1 | AskNode
            UP stop obey dataLost obey captured    | RUNNING | STOPPING           | 1 | DeleteSnapshot
            UP stop obey resume obey               | RUNNING | RUNNING            | 1 | DeleteSnapshot
            UP stop obey gone again                | STOPPED | STOPPED            | 1 | Rest
            UP stop obey capturing gone            | PAUSED  | STOPPING           | 1 | Rest
            UP stop obey capturing gone captureFails again | STOPPED | STOPPED    | 1 | Rest
            UP SAVED BACK restoreFails gone stop   | STOPPED | STOPPED            | 2 | Rest
            UP failOnLoss stop obey gone           | FAILED  | POD_LOST           | 1 | Rest
            UP SAVED resume again                  | PENDING | STARTING           | 1 | Rest
            UP SAVED BACK report run               | RUNNING | RUNNING            | 2 | Rest
            UP SAVED BACK filling run              | PENDING | STARTING           | 2 | Rest
            UP SAVED BACK filling run report       | RUNNING | RUNNING            | 2 | Rest
            UP SAVED BACK filling run stop         | STOPPED | STOPPING           | 2 | DeletePod
            UP SAVED BACK filling succeed          | COMPLETED | COMPLETED        | 2 | Rest
            UP SAVED BACK partlyFilled run         | RUNNING | STARTING           | 2 | Rest
            UP SAVED BACK partlyFilled run stop    | RUNNING | STOPPING           | 2 | AskNode
            UP SAVED BACK partlyFilled mainEnds    | RUNNING | POD_NOT_READY      | 2 | Rest
            UP SAVED BACK report run partlyFilled  | RUNNING | STARTING           | 2 | Rest
            UP SAVED BACK report run filling stop  | PENDING | STOPPING           | 2 | AskNode
            UP SAVED BACK restoreFails             | FAILED  | ENGINE_UNAVAILABLE | 2 | DeletePod
            UP SAVED BACK wait cutShort            | PENDING | REPLACING_POD      | 2 | DeletePod
            UP SAVED newImage                      | STOPPED | WOULD_DISCARD_SAVE | 1 | Rest
            UP SAVED newImage resume               | PENDING | WOULD_DISCARD_SAVE | 1 | Rest
            UP SAVED newImage oldImage             | STOPPED | STOPPED            | 1 | Rest
            UP SAVED newImage resume noSave        | PENDING | STARTING           | 2 | DeleteSnapshot
            UP newImage SAVED                      | STOPPED | WOULD_DISCARD_SAVE | 1 | Rest
            UP SAVED edit                          | STOPPED | STOPPED            | 1 | Rest
            UP SAVED dataLost resume               | PENDING | DATA_UNAVAILABLE   | 1 | Rest
            UP SAVED deleted                       | STOPPED | DATA_UNAVAILABLE   | 1 | Rest
            UP SAVED deleted resume noSave         | PENDING | STARTING           | 2 | Rest
            """)
    void stopsAndLosesNothing(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fromBase                                       | PENDING | WAITING_FOR_SNAPSHOT | 0 | Rest
            fromBase base capturing                        | PENDING | WAITING_FOR_SNAPSHOT | 0 | Rest
            fromBase base captureFails                     | PENDING | SNAPSHOT_FAILED      | 0 | Rest
            fromBase base dataLost                         | PENDING | DATA_UNAVAILABLE     | 0 | Rest
            fromBase base captured again                   | PENDING | STARTING             | 0 | Rest
            fromBase base captured hold                    | PENDING | STARTING             | 1 | Rest
            fromBase base captured deleting hold           | PENDING | WAITING_FOR_SNAPSHOT | 0 | Rest
            fromBase base captured hold report run deleted | RUNNING | RUNNING              | 1 | Rest
            fromBase base captured hold restoreFails gone  | FAILED  | ENGINE_UNAVAILABLE   | 1 | Rest
            fromBase base captured hold fail restoreFails  | FAILED  | ENGINE_UNAVAILABLE   | 1 | DeletePod
            fromBase base captured hold fail&restoreFails  | FAILED  | ENGINE_UNAVAILABLE   | 1 | DeletePod
            fromBase base captured hold evict&restoreFails | FAILED  | ENGINE_UNAVAILABLE   | 1 | DeletePod
            fromBase base captured hold schedule oldProcessor                   | PENDING | REPLACING_POD | 1 | DeletePod
            fromBase base captured hold schedule oldProcessor&restoreFails      | PENDING | REPLACING_POD | 1 | DeletePod
            fromBase base captured hold schedule report run oldProcessor&fail   | FAILED  | POD_FAILED    | 1 | Rest
            failOnLoss UP SAVED BACK schedule oldProcessor gone again report run | RUNNING | RUNNING       | 3 | Rest
            """)
    void restores(String history, Phase phase, Reason reason, long starts, String step) {
        check(history, phase, reason, starts, step);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP SAVED BACK                                 | box-box-u-2 | box-box-u-2
            UP stop obey capturing gone captured again BACK | box-box-u-2 | box-box-u-2
            UP stop obey capturing gone resume captured again again hold  | box-box-u-2 | box-box-u-2
            UP stop obey capturing gone&captured&resume again again hold  | box-box-u-2 | box-box-u-2
            UP stop obey capturing terminate&pause captured gone again hold | box-box-u-2 | box-box-u-2
            startTimeout=1m report unready stop obey capturing gone resume wait captured again again hold | box-box-u-3 | box-box-u-3
            UP stop obey capturing gone resume captureFails again         |             |
            UP SAVED BACK restoreFails gone stop BACK     | box-box-u-2 | box-box-u-2
            UP SAVED edit noSave BACK                     | box-box-u-2 | box-box-u-2
            UP SAVED resume again hold! again             | box-box-u-2 | box-box-u-2
            UP SAVED BACK gone again again                | box-box-u-2 | box-box-u-2
            UP SAVED BACK cutShort gone again again       | box-box-u-2 | box-box-u-2
            UP SAVED BACK filling run gone again again    | box-box-u-2 | box-box-u-2
            UP SAVED BACK partlyFilled run gone again again | box-box-u-2 | box-box-u-2
            UP SAVED BACK filling run stop gone BACK      | box-box-u-2 | box-box-u-2
            UP SAVED BACK filling run fail stop gone BACK | box-box-u-2 | box-box-u-2
            UP SAVED BACK filling report&run&terminate gone again again | box-box-u-2 | box-box-u-2
            UP SAVED BACK stop gone BACK                  | box-box-u-2 | box-box-u-2
            UP SAVED BACK report run gone again           |             | box-box-u-2
            UP SAVED BACK report run SAVED BACK           | box-box-u-4 | box-box-u-4
            UP SAVED BACK report run stop obey captureFails obey | box-box-u-2 | box-box-u-2 box-box-u-4
            UP SAVED BACK report run noSave stop gone resume |          |
            UP stop obey capturing ttl=1h captured gone BACK | box-box-u-2 | box-box-u-2
            UP stop obey capturing edit&captured gone BACK   | box-box-u-2 | box-box-u-2
            UP stop obey capturing gone edit captured again BACK | box-box-u-2 | box-box-u-2
            UP stop obey capturing edit&gone captured again BACK | box-box-u-2 | box-box-u-2
            UP stop obey capturing spoil captured mend gone BACK | box-box-u-2 | box-box-u-2
            UP stop! edit obey captured gone BACK            | box-box-u-3 | box-box-u-3
            UP stop obey captureFails obey edit obey captured gone BACK | box-box-u-3 | box-box-u-3
            UP stop obey capturing saveOnStop=memory captured gone BACK | box-box-u-3 | box-box-u-3
            UP stop obey pause! captured&stop again captured gone BACK  | box-box-u-4 | box-box-u-4
            UP stop obey resume stop obey captured gone BACK | box-box-u-4 | box-box-u-4
            UP SAVED newImage noSave resume               |             |
            """)
    void restoresTheLatestSaveAndKeepsItUntilItIsReplaced(String history, String restored, String kept) {
        Story story = new Story();
        story.play(history);

        assertThat(new PodView(story.pod()).restoreFrom()).isEqualTo(restored);
        assertThat(String.join(" ", story.snapshots())).isEqualTo(Objects.toString(kept, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP onceMemory&stop                                                  | memory
            UP noSave onceMemory&stop                                           | memory
            UP onceNone&stop                                                    |
            UP onceMemory&stop obey capturing edit renew                        | memory
            UP stop obey capturing onceMemory                                   | memory
            UP onceNone&stop gone resume report run stop                        | filesystem
            UP onceNone&stop gone resume report run spoil mend stop             | filesystem
            UP onceMemory&stop obey resume obey stop                            | filesystem
            UP onceNone stop                                                    | filesystem
            UP onceNone&stop gone resume report run wait onceMemory&stop        | memory
            """)
    void saveOnceCountsForOneStopAndMayStayInTheSpec(String history, String type) {
        Story story = new Story();
        String saving = story.play(history).status().saving();

        assertThat(
                        saving == null
                                ? null
                                : story.snapshot(saving)
                                        .snapshot()
                                        .readSpec()
                                        .type()
                                        .text())
                .isEqualTo(type);
    }

    @ParameterizedTest
    @CsvSource({"true, BackOff", "false, Rest"})
    void leaseSetsATimerOnlyAfterItsOwnClaimHasFailed(boolean claimFailed, String step) {
        var told = new LeaseBinder.Waiting(Reason.POD_REFUSED.because("a webhook"), 7, claimFailed);
        Observed observed = new Observed(null, PodContext.NONE, Map.of(), null, null).with(told);

        Decision decision = SandboxLifecycle.decide(lease("uid: a, generation: 1"), observed, Instant.EPOCH);

        assertThat(decision.step().getClass().getSimpleName()).isEqualTo(step);
        assertThat(decision.verdict()).isEqualTo(told.verdict());
        assertThat(decision.status().ticket()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uid: a, generation: 1, labels: {a: b}                          | false
            uid: a, generation: 2                                          | true
            uid: b, generation: 1                                          | true
            uid: a, generation: 1, annotations: {sandglass.dev/renewal: x} | true
            """)
    void editRenewalOrSuccessorStartsAReconcile(String metadata, boolean starts) {
        assertThat(SandboxReconciler.isEdit(lease(metadata), lease("uid: a, generation: 1")))
                .isEqualTo(starts);
    }

    private static Sandbox lease(String metadata) {
        return new KubernetesSerialization()
                .unmarshal("spec: {from: {pool: p}}\nmetadata: {name: box, " + metadata + "}", Sandbox.class);
    }

    @Test
    void failedSaveNamesTheFieldThatIsInForce() {
        assertThat(new Story()
                        .play("UP onceMemory&stop obey captureFails obey")
                        .verdict()
                        .message())
                .endsWith("or set saveOnce.type: none");
    }

    /** The first release kept each of these findings in its conditions alone. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UP fail gone",
                "UP OOMKilled gone",
                "UP failOnLoss evict",
                "startTimeout=1m wait",
                "UP SAVED BACK restoreFails gone",
                "UP terminate",
                "apply misreport run edit"
            })
    void statusOfTheFirstReleaseIsUnderstood(String history) {
        Decision expected = new Story().play(history + " again");
        Decision decision = new Story().play(history + " upgrade");

        assertThat(decision.status()).isEqualTo(expected.status());
        assertThat(decision.step()).hasSameClassAs(expected.step());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UP pause                    | true
            UP pause obey resume        | true
            UP pause again              | false
            UP renew&pause              | false
            pause report run            | false
            UP stop                     | false
            """)
    void onlyAPauseOrResumeWithNothingToRememberLetsTheStatusWait(String history, boolean isBrief) {
        assertThat(new Story().play(history).isBrief()).isEqualTo(isBrief);
    }

    @Test
    void saveIsRestoredOnTheNodeThatTheTemplateAsksFor() {
        Story story = new Story();
        story.play("pinned UP SAVED BACK");

        assertThat(story.pod().getSpec().getNodeSelector()).containsEntry("kubernetes.io/hostname", "a");
        assertThat(story.play("restoreFails").verdict().message()).contains("state: Stopped", "would delete its save");
    }

    @Test
    void snapshotIsHeldUntilTheNodeHasRestoredIt() {
        Story story = new Story();
        assertThat(story.play("fromBase base").status().restoring()).isNull();
        assertThat(story.play("captured").status().restoring()).isEqualTo("base");
        assertThat(story.play("hold deleting").status().restoring()).isEqualTo("base");
        assertThat(story.play("unready").status().restoring()).isEqualTo("base");
        assertThat(story.play("filling run").status().restoring()).isEqualTo("base");
        assertThat(story.play("partlyFilled").status().restoring()).isEqualTo("base");
        assertThat(story.play("report unready").status().restoring()).isNull();
    }

    @Test
    void ttlCountsFromFirstReadinessAndSetsTheTimer() {
        Decision decision = new Story().play("ttl=1h wait report run wait gone again report run");

        assertThat(decision.status().expiresAt()).isEqualTo("2026-01-01T01:01:00Z");
        assertThat(decision.waitFrom(Instant.parse("2026-01-01T01:00:00Z"))).contains(Duration.ofMillis(60_001));
    }

    private static void check(String history, Phase phase, Reason reason, long starts, String step) {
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
        for (Reason untrue : List.of(Reason.POD_LOST, Reason.REPLACING_POD, Reason.CLOCK_MISMATCH)) {
            Decision misled = new Story().withConditionsSaying(untrue).play(history);
            assertThat(misled.status())
                    .as("after conditions that say %s", untrue)
                    .isEqualTo(decision.status());
            assertThat(misled.step()).hasSameClassAs(decision.step());
        }
        if (decision.step() instanceof Decision.Rest && decision.deadline() == null) {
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

    @ParameterizedTest
    @ValueSource(strings = {"again", "run", "run fail", "run spoil", "run edit", "run stop"})
    void clockAppliedShowsAMismatchWhateverElseIsTold(String history) {
        Decision decision = new Story().play("apply misreport " + history);

        assertThat(decision.status().condition("ClockApplied").orElseThrow())
                .extracting(Condition::getStatus, Condition::getReason)
                .containsExactly("False", "ClockMismatch");
    }

    @Test
    void failureKeepsItsExitCodeAndCause() {
        Decision decision = new Story().play("apply report run fail gone");

        assertThat(decision.status().exitCode()).isEqualTo(137);
        assertThat(decision.verdict().message()).contains("main exited with code 137 (Error)");
    }

    @Test
    void refusedPodIsTriedAgainEverLessOftenButAtLeastEachMinute() {
        Story story = new Story();
        Instant start = Instant.parse("2026-01-01T00:00:00Z");
        assertThat(story.play("quota").waitFrom(start)).contains(Duration.ofSeconds(1));
        assertThat(story.play("wait").waitFrom(start.plusSeconds(60))).contains(Duration.ofSeconds(30));
        assertThat(story.play("wait wait").waitFrom(start.plusSeconds(180))).contains(Duration.ofMinutes(1));
    }
}
