package dev.sandglass.cli.options;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options by which create and run describe a new sandbox. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class SandboxOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec verb;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = ResourceName.SandboxName.class,
            description = "The default is a new name.")
    private @Nullable String name;

    @Option(names = "--image", paramLabel = "IMAGE", description = "The default is " + SandboxDraft.DEFAULT_IMAGE + ".")
    private @Nullable String image;

    @Option(
            names = "--snapshot",
            paramLabel = "NAME",
            converter = ResourceName.SnapshotName.class,
            description = "Restores this snapshot, in place of an image.")
    private @Nullable String snapshot;

    @Option(
            names = "--pool",
            paramLabel = "NAME",
            converter = ResourceName.PoolName.class,
            description = "Leases a member of this pool, whose clock the options below override.")
    private @Nullable String pool;

    @Option(
            names = "--clock-offset",
            paramLabel = "DURATION",
            description = "The guest's distance from the node's clock, such as -400d, +1h30m or -2592000.")
    private @Nullable String offset;

    @Option(
            names = "--clock-start",
            paramLabel = "DATE",
            description = "The guest's date at its start, such as 2025-03-01T00:00:00Z.")
    private @Nullable String start;

    @Option(
            names = "--clock-pause",
            paramLabel = "MODE",
            completionCandidates = CompletionCandidates.PauseModes.class,
            description = "What the guest's clocks do during a pause: freeze or continue.")
    private @Nullable String pause;

    @Option(
            names = "--clock-rate",
            paramLabel = "RATE",
            description = "How many seconds pass for the guest in a real one, from 0 to 86400.")
    private @Nullable String rate;

    @Option(
            names = "--clock-continue",
            description = "Makes a restore, or a start after a stop, go on from the date of the capture.")
    private boolean continues;

    @Option(
            names = "--clock-time-zone",
            paramLabel = "ZONE",
            description = "The guest's time zone, such as Europe/Berlin. --clock-start may then be a local time.")
    private @Nullable String timeZone;

    @Option(
            names = "--clock-follow",
            paramLabel = "CLOCK",
            converter = ResourceName.ClockName.class,
            description = "Follows this shared clock, in place of the other clock options.")
    private @Nullable String follow;

    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME=VALUE",
            description = "Sets an environment variable. May be repeated.")
    private List<String> env = new ArrayList<>();

    @Option(names = "--no-network", description = "Leaves the guest only its loopback interface.")
    private boolean noNetwork;

    public boolean isFromImage() {
        return snapshot == null && pool == null;
    }

    /** Checks the options together. An empty command leaves the image's or the snapshot's. */
    public SandboxDraft toDraft(List<String> command) {
        if (Stream.of(image, snapshot, pool).filter(Objects::nonNull).count() > 1) {
            throw usageError("more than one of --image, --snapshot and --pool is set; keep one");
        }
        if (image != null && image.isBlank()) {
            throw usageError("--image is empty; name one, such as " + SandboxDraft.DEFAULT_IMAGE);
        }
        SandboxDraft source = pool == null ? fromImageOrSnapshot(command) : lease(pool, command);
        SandboxDraft draft = source.withClock(
                new ClockParser("--clock-"),
                new ClockSpec(
                        offset,
                        start,
                        pause,
                        rate,
                        null,
                        null,
                        null,
                        null,
                        continues ? "Continue" : null,
                        timeZone,
                        follow));
        return name == null ? draft : draft.named(name);
    }

    private SandboxDraft lease(String from, List<String> command) {
        if (timeZone != null || continues || noNetwork || !env.isEmpty() || !command.isEmpty()) {
            throw usageError("a lease has its pool's network, environment, main command, time zone and onRestore;"
                    + " set them on the pool, or leave out --pool");
        }
        return SandboxDraft.from(Kind.POOL, from);
    }

    private SandboxDraft fromImageOrSnapshot(List<String> command) {
        SandboxDraft draft = snapshot == null
                ? SandboxDraft.ofImage(Objects.requireNonNullElse(image, SandboxDraft.DEFAULT_IMAGE))
                : SandboxDraft.from(Kind.SNAPSHOT, snapshot);
        for (String variable : env) {
            int equals = variable.indexOf('=');
            if (equals < 1) {
                throw usageError("--env \"" + variable + "\" is not NAME=VALUE; write one such as TZ=UTC");
            }
            draft = draft.withEnv(variable.substring(0, equals), variable.substring(equals + 1));
        }
        draft = command.isEmpty() ? draft : draft.withCommand(command);
        return noNetwork ? draft.withoutNetwork() : draft;
    }

    private ParameterException usageError(String message) {
        return new ParameterException(verb.commandLine(), message);
    }
}
