package dev.sandglass.cli.options;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which create and run describe a new sandbox. */
public final class SandboxOptions {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            converter = ResourceName.SandboxName.class,
            description = "The default is a new name.")
    private @Nullable String name;

    @Mixin
    private TemplateOptions template = new TemplateOptions();

    @Option(
            names = "--pool",
            paramLabel = "NAME",
            converter = ResourceName.PoolName.class,
            description = "Leases a member of this pool, whose clock the clock options override.")
    private @Nullable String pool;

    @Option(
            names = "--fork",
            paramLabel = "SANDBOX",
            converter = ResourceName.SandboxName.class,
            description = "Copies this running sandbox with its memory, in place of an image.")
    private @Nullable String fork;

    @Option(
            names = "--volume",
            paramLabel = "NAME=SIZE[:PATH]",
            description = "Mounts a new volume that outlives a stop, such as workspace=1Gi. The default path is /NAME."
                    + " May be repeated.")
    private List<String> volumes = new ArrayList<>();

    public boolean isFromImage() {
        return template.isFromImage() && pool == null && fork == null;
    }

    /** Those of --env that {@link #toDraft} leaves out, since the guest's processes have already started. */
    public Map<String, String> lateVariables() {
        return pool == null && fork == null ? Map.of() : template.variables();
    }

    /** Checks the options together. An empty command leaves the source's. */
    public SandboxDraft toDraft(List<String> command) {
        if (Stream.of(template.namesSource(), pool != null, fork != null)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw new InvalidValueException("more than one of --image, --snapshot, --pool and --fork is set; keep one");
        }
        SandboxDraft draft;
        if (pool != null) {
            draft = template.toLease(pool, !command.isEmpty() || !volumes.isEmpty());
        } else if (fork != null) {
            draft = template.toFork(fork, command);
        } else {
            draft = template.toDraft(command);
        }
        for (var volume :
                Assignments.parse("--volume", volumes, "workspace=1Gi").entrySet()) {
            String[] sizeAndPath = volume.getValue().split(":", 2);
            draft = draft.withVolume(volume.getKey(), sizeAndPath[0], sizeAndPath.length > 1 ? sizeAndPath[1] : null);
        }
        return name == null ? draft : draft.named(name);
    }
}
