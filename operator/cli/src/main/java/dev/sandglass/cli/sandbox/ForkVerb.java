package dev.sandglass.cli.sandbox;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.GuestClockOptions;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.PodOptions;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.options.TtlOption;
import dev.sandglass.cli.output.ClockNotes;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Forks;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.TemporaryResources;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fork",
        description = "Starts copies of a running sandbox, memory included, from one capture. It makes all or none.")
public final class ForkVerb extends Verb {
    @Option(names = "--count", paramLabel = "N", description = "How many. The default is 1.")
    private @Nullable Integer count;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = ResourceName.SandboxName.class,
            description =
                    "Names the fork, or with --count the forks NAME-1, NAME-2 and so on. The default is new names.")
    private @Nullable String name;

    @Mixin
    private GuestClockOptions clock = new GuestClockOptions();

    @Mixin
    private PodOptions pod = new PodOptions();

    @Mixin
    private TtlOption ttl = new TtlOption();

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(paramLabel = "SANDBOX", converter = ResourceName.SandboxName.class, description = "Its name.")
    private String source = "";

    private List<SandboxDraft> drafts() {
        SandboxDraft draft = clock.applyTo(pod.applyTo(SandboxDraft.from(Kind.SANDBOX, source)));
        if (count == null) {
            return List.of(name == null ? draft : draft.named(name));
        }
        return IntStream.rangeClosed(1, Forks.checkedCount("--count", count))
                .mapToObj(number -> name == null ? draft : draft.named(name + "-" + number))
                .toList();
    }

    /** The forks are temporary until all are ready, so that none outlasts a command that is killed before then. */
    @Override
    public Integer call() {
        List<SandboxDraft> drafts = drafts();
        Map<String, Duration> lifetimes = ttl.lifetimes();
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            TemporaryResources temporaries =
                    new TemporaryResources(waiter(cluster, timeout), TemporaryResources.DEFAULT_ABANDON_AFTER);
            return deletingAtEnd(temporaries)
                    .after(
                            () -> {
                                List<Resource> forks =
                                        new Forks(temporaries).create(cluster.get(Kind.SANDBOX, source), drafts);
                                print(temporaries.keepAll(forks, lifetimes));
                                return 0;
                            },
                            1);
        }
    }

    private void print(List<Resource> forks) {
        Instant now = Instant.now();
        output.print(
                out(),
                forks,
                forks.stream().map(fork -> Summaries.of(fork, now)).collect(Collectors.joining()));
        // They share a capture and a clock, so one note tells of all.
        ClockNotes.ofRestore(forks.get(0)).ifPresent(this::warn);
    }
}
