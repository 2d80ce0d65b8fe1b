package dev.sandglass.cli.options;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that a new sandbox and a pool's members have in common. */
public final class TemplateOptions {
    @Option(names = "--image", paramLabel = "IMAGE", description = "The default is " + SandboxDraft.DEFAULT_IMAGE + ".")
    private @Nullable String image;

    @Option(
            names = "--snapshot",
            paramLabel = "NAME",
            converter = ResourceName.SnapshotName.class,
            description = "Restores this snapshot, in place of an image.")
    private @Nullable String snapshot;

    @Mixin
    private GuestClockOptions clock = new GuestClockOptions();

    @Mixin
    private EnvOption env = new EnvOption();

    @Mixin
    private PodOptions pod = new PodOptions();

    /** An empty command leaves the image's or the snapshot's. */
    public SandboxDraft toDraft(List<String> command) {
        if (image != null && snapshot != null) {
            throw new InvalidValueException("both --image and --snapshot are set; keep one");
        }
        if (image != null && image.isBlank()) {
            throw new InvalidValueException("--image is empty; name one, such as " + SandboxDraft.DEFAULT_IMAGE);
        }
        SandboxDraft draft = snapshot == null
                ? SandboxDraft.ofImage(Objects.requireNonNullElse(image, SandboxDraft.DEFAULT_IMAGE))
                : SandboxDraft.from(Kind.SNAPSHOT, snapshot);
        draft = command.isEmpty() ? draft : draft.withCommand(command);
        for (var variable : variables().entrySet()) {
            draft = draft.withEnv(variable.getKey(), variable.getValue());
        }
        return clock.applyTo(pod.applyTo(draft));
    }

    /** It leaves out the variables. */
    SandboxDraft toLease(String pool, boolean asksForMore) {
        if (asksForMore || clock.actsAtStart() || pod.actsAtStart()) {
            throw new InvalidValueException("a lease has its pool's network, resources, environment, main command,"
                    + " time zone and onRestore, and no volumes; set them on the pool, or leave out --pool");
        }
        return clock.applyTo(pod.applyTo(SandboxDraft.from(Kind.POOL, pool)));
    }

    /** It leaves out the variables. */
    SandboxDraft toFork(String sandbox, List<String> command) {
        if (!command.isEmpty()) {
            throw new InvalidValueException(
                    "a fork goes on with its source's main command; leave yours out, or --fork");
        }
        return clock.applyTo(pod.applyTo(SandboxDraft.from(Kind.SANDBOX, sandbox)));
    }

    Map<String, String> variables() {
        return env.variables();
    }

    boolean namesSource() {
        return image != null || snapshot != null;
    }

    boolean isFromImage() {
        return snapshot == null;
    }
}
