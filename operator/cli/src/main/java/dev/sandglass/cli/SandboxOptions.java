package dev.sandglass.cli;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.SandboxDraft;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which create and run describe a new sandbox. */
final class SandboxOptions {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = Reference.SandboxName.class,
            description = "The default is a new name.")
    private @Nullable String name;

    @Option(names = "--image", paramLabel = "IMAGE", description = "The default is " + SandboxDraft.DEFAULT_IMAGE + ".")
    private @Nullable String image;

    @Option(
            names = "--snapshot",
            paramLabel = "NAME",
            converter = Reference.SnapshotName.class,
            description = "Restores this snapshot, in place of an image.")
    private @Nullable String snapshot;

    @Option(
            names = "--pool",
            paramLabel = "NAME",
            converter = Reference.PoolName.class,
            description = "Leases a member of this pool, with the pool's clock.")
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
            completionCandidates = Choices.PauseModes.class,
            description = "What the guest's clocks do during a pause: freeze or continue.")
    private @Nullable String pause;

    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME=VALUE",
            description = "Sets an environment variable. May be repeated.")
    private List<String> env = new ArrayList<>();

    @Option(names = "--no-network", description = "Leaves the guest only its loopback interface.")
    private boolean noNetwork;

    boolean isFromImage() {
        return snapshot == null && pool == null;
    }

    /** Checks the options together. An empty command leaves the image's or the snapshot's. */
    SandboxDraft toDraft(Verb verb, List<String> command) {
        if (Stream.of(image, snapshot, pool).filter(Objects::nonNull).count() > 1) {
            throw verb.misuse("more than one of --image, --snapshot and --pool is set; keep one");
        }
        if (image != null && image.isBlank()) {
            throw verb.misuse("--image is empty; name one, such as " + SandboxDraft.DEFAULT_IMAGE);
        }
        SandboxDraft draft = pool == null ? own(verb, command) : lease(verb, pool, command);
        return name == null ? draft : draft.named(name);
    }

    private SandboxDraft lease(Verb verb, String from, List<String> command) {
        if (offset != null || start != null || pause != null || noNetwork || !env.isEmpty() || !command.isEmpty()) {
            throw verb.misuse("a lease has its pool's clock, network, environment and main command;"
                    + " set them on the pool, or leave out --pool");
        }
        return SandboxDraft.from(Kind.POOL, from);
    }

    private SandboxDraft own(Verb verb, List<String> command) {
        SandboxDraft source = snapshot == null
                ? SandboxDraft.ofImage(Objects.requireNonNullElse(image, SandboxDraft.DEFAULT_IMAGE))
                : SandboxDraft.from(Kind.SNAPSHOT, snapshot);
        SandboxDraft draft = new ClockParser("--clock-")
                .parse(offset, start, pause, Instant.now())
                .map(source::withClock)
                .orElse(source);
        for (String variable : env) {
            int equals = variable.indexOf('=');
            if (equals < 1) {
                throw verb.misuse("--env \"" + variable + "\" is not NAME=VALUE; write one such as TZ=UTC");
            }
            draft = draft.withEnv(variable.substring(0, equals), variable.substring(equals + 1));
        }
        draft = command.isEmpty() ? draft : draft.withCommand(command);
        return noNetwork ? draft.withoutNetwork() : draft;
    }
}
