package dev.sandglass.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.cli.FakeCluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResourceFormatterTest {
    private static final String READY = "observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]";

    private final ResourceFormatter formatter = new ResourceFormatter(Instant.parse("2026-06-01T12:00:00Z"));

    @Test
    void tableShowsEachGuestsPresentTime() {
        List<Resource> sandboxes = List.of(
                sandbox("plain", READY + ", phase: Running"),
                sandbox(
                        "lagging",
                        READY + ", phase: Running, clock: {offsetSeconds: 86400, effectiveOffsetSeconds: 86340}"),
                sandbox(
                        "frozen",
                        READY + ", phase: Paused, clock: {offsetSeconds: -60, frozenAt: '2026-06-01T11:50:00.5Z'}"),
                sandbox("stopped", READY + ", phase: Stopped"),
                sandbox("new", "observedGeneration: -1"));

        assertThat(formatter.tables(sandboxes, false)).isEqualTo("""
                SANDBOX   STATUS                 GUEST TIME                      CLOCK   FROM   AGE
                plain     Running                2026-06-01T12:00:00Z            -       a      60m
                lagging   Running                2026-06-02T11:59:00Z            +1d     a      60m
                frozen    Paused                 2026-06-01T11:50:00Z (frozen)   -1m     a      60m
                stopped   Stopped                -                               -       a      60m
                new       WaitingForController   -                               -       a      60m
                """);
    }

    @Test
    void tableShowsLagAndWaitingEditsOnceASandboxHasThem() {
        String waiting = "observedGeneration: 1, phase: Running, conditions: [{type: Ready, status: 'True'},"
                + " {type: UpToDate, reason: WaitingForNextStart, message: It waits}]";
        Resource edited = sandbox("edited", waiting + ", waitingEdit: clock +2d");
        List<Resource> sandboxes = List.of(
                sandbox("lagging", READY + ", phase: Running, clock: {offsetSeconds: 60, frozenSeconds: 3.5004}"),
                edited,
                sandbox("older", waiting));

        assertThat(formatter.tables(sandboxes, false)).isEqualTo("""
                SANDBOX   STATUS    GUEST TIME             CLOCK   FROM   AGE   LAG    WAITING EDIT
                lagging   Running   2026-06-01T12:00:00Z   +1m     a      60m   3.5s   -
                edited    Running   2026-06-01T12:00:00Z   -       a      60m   -      clock +2d
                older     Running   2026-06-01T12:00:00Z   -       a      60m   -      spec
                """);
        assertThat(formatter.description(edited)).containsPattern("Waiting edit: +clock \\+2d. It waits");
    }

    @Test
    void steeredClockShowsItsRateAndWhatIsUnderWay() {
        Resource fast = sandbox(
                "fast",
                "observedGeneration: 1, phase: Running, conditions: [{type: Ready, reason: Advancing, message: On}],"
                        + " clock: {offsetSeconds: -60, rate: 60, advancedSeconds: 3600, at: '2026-06-01T11:59:00Z',"
                        + " date: '2030-01-01T00:00:00Z'}");
        fast.json().withObject("/spec/clock").put("advance", "1d").put("step", "1m");

        assertThat(formatter.tables(List.of(fast), false)).contains("2030-01-01T01:00:00Z   -1m (+1h, 60x)");
        assertThat(formatter.clockDescription(fast)).isEqualTo("""
                Status:         Running (Advancing)
                Message:        On
                Guest time:     2030-01-01T01:00:00Z
                Clock:          -1m (+1h, 60x)
                Rate:           60
                Left to skip:   23h, in steps of 1m
                """);
    }

    @Test
    void guestsMessageCannotSteerTheTerminal() {
        Resource failed = sandbox(
                "failed",
                "observedGeneration: 1, phase: Failed, conditions: [{type: Ready, status: 'False', reason: PodFailed,"
                        + " message: \"boom\\e[2J\\nnext\"}]");

        assertThat(formatter.description(failed)).contains("Failed (PodFailed)", "boom [2J next");
    }

    private static Resource sandbox(String name, String status) {
        return new Resource(Kind.SANDBOX, FakeCluster.yaml("""
                metadata: {name: %s, generation: 1, creationTimestamp: "2026-06-01T11:00:00Z"}
                spec: {image: a}
                status: {%s}
                """.formatted(name, status)));
    }
}
