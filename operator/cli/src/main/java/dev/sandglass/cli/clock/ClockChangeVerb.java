package dev.sandglass.cli.clock;

import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.WallClock;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.options.ResourceName;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.cli.output.Summaries;
import dev.sandglass.client.internal.ClockOperations;
import dev.sandglass.client.internal.ClockOperations.Steps;
import dev.sandglass.client.internal.ClockValues;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A verb that changes a sandbox's clock or a shared one, and waits until every guest has the change. */
abstract class ClockChangeVerb extends Verb {
    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Parameters(
            index = "0",
            paramLabel = "NAME",
            converter = ResourceName.SandboxOrClock.class,
            description = "A sandbox's name, or clock/NAME.")
    private ResourceName reference = new ResourceName(Kind.SANDBOX, "");

    /** Checks the arguments, and returns what to do with them. */
    abstract BiFunction<ClockOperations, Resource, Resource> change();

    @Override
    public final Integer call() {
        BiFunction<ClockOperations, Resource, Resource> change = change();
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Resource changed = change.apply(
                    new ClockOperations(waiter(cluster, timeout)), cluster.get(reference.kind(), reference.name()));
            output.print(out(), changed, Summaries.of(changed, Instant.now()));
            if (changed.phase() == Phase.STOPPED) {
                warn("the change acts at the next start of " + changed);
            }
            return 0;
        }
    }

    /** Finds a typing error at once. Whether it may be a local time, only the sandbox tells. */
    private static Function<Resource, Instant> date(String field, String text) {
        ClockValues.date(field, text, "UTC");
        return sandbox -> ClockValues.date(
                field, text, sandbox.json().at("/spec/clock/timeZone").textValue());
    }

    /** Keeps -1h from being read as options. */
    static final class TakesNegativeValues implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec verb) {
            verb.parser().unmatchedOptionsArePositionalParams(true);
            return verb;
        }
    }

    @Command(
            name = "set",
            description = "Moves the date, forward or back. Sleeps and timeouts keep their length.",
            modelTransformer = TakesNegativeValues.class)
    static final class SetDate extends ClockChangeVerb {
        /** Eight digits alone are seconds. */
        private static final Pattern DATE = Pattern.compile("\\s*(\\d{4}-|\\d{8}[Tt ]+\\d).*");

        @Parameters(
                index = "1",
                paramLabel = "DATE|OFFSET",
                description = "A date such as 2030-01-01T00:00:00Z, or a distance from the node's clock such as -30d.")
        private String value = "";

        @Override
        BiFunction<ClockOperations, Resource, Resource> change() {
            if (DATE.matcher(value).matches()) {
                Function<Resource, Instant> date = date("the date", value);
                return (clocks, sandbox) -> clocks.set(sandbox, new WallClock.Start(date.apply(sandbox)));
            }
            WallClock offset = ClockValues.offset(value);
            return (clocks, sandbox) -> clocks.set(sandbox, offset);
        }
    }

    @Command(name = "advance", description = "Skips time. Sleeps end and timers fire as they fall due.")
    static final class Advance extends ClockChangeVerb {
        @Parameters(index = "1", arity = "0..1", paramLabel = "DURATION", description = "How much, such as 30d.")
        private @Nullable String length;

        @Option(names = "--to", paramLabel = "DATE", description = "Skips to this date, in place of a duration.")
        private @Nullable String to;

        @Option(
                names = "--step",
                paramLabel = "DURATION",
                description = "Skips this much at a time, such as 1m, and lets the guest finish its work after each.")
        private @Nullable String step;

        @Option(
                names = "--step-timeout",
                paramLabel = "DURATION",
                description = "The real time that a busy guest gets for each step. The default is the sandbox's"
                        + " stepTimeout, or 1s.")
        private @Nullable String stepTimeout;

        @Override
        BiFunction<ClockOperations, Resource, Resource> change() {
            if (step == null && stepTimeout != null) {
                throw usageError("--step-timeout is set without --step; add one such as --step 1m");
            }
            Steps steps = step == null ? null : ClockValues.steps("--", step, stepTimeout);
            if (length != null && to == null) {
                Duration skipped = ClockValues.length(length);
                return (clocks, sandbox) -> clocks.advance(sandbox, skipped, steps);
            }
            if (length != null || to == null) {
                throw usageError("give either a duration, such as 30d, or --to with a date");
            }
            Function<Resource, Instant> date = date("--to", to);
            return (clocks, sandbox) -> clocks.advanceTo(sandbox, date.apply(sandbox), steps);
        }
    }

    @Command(name = "rate", description = "Makes the clock run faster or slower, or stand.")
    static final class SetRate extends ClockChangeVerb {
        @Parameters(
                index = "1",
                paramLabel = "RATE",
                description = "How many seconds pass for the guest in a real one, from 0 to 86400.")
        private String value = "";

        @Override
        BiFunction<ClockOperations, Resource, Resource> change() {
            Rate rate = Rate.parse("the rate", value);
            return (clocks, sandbox) -> clocks.rate(sandbox, rate);
        }
    }
}
