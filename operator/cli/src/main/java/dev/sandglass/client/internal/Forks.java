package dev.sandglass.client.internal;

import dev.sandglass.api.clock.InvalidValueException;
import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a running sandbox many times from one capture. With from.sandbox, the controller would capture it for each. */
public record Forks(TemporaryResources temporaries) {
    private static final int MOST = 1000;
    private static final Logger log = LoggerFactory.getLogger(Forks.class);

    /** Throws {@link InvalidValueException} if so many forks cannot be made at once. */
    public static int checkedCount(String field, int count) {
        if (count < 1 || count > MOST) {
            throw new InvalidValueException(field + " " + count + " is out of range; give 1 to " + MOST);
        }
        return count;
    }

    /**
     * Returns the forks, which are temporary, once all are ready. After a failure there is none.
     *
     * @throws InvalidValueException unless each draft is from this sandbox
     */
    public List<Resource> create(Resource source, List<SandboxDraft> drafts) {
        checkedCount("the number of forks", drafts.size());
        if (!drafts.stream().allMatch(draft -> draft.source(Kind.SANDBOX).equals(Optional.of(source.name())))) {
            throw new InvalidValueException("a request is not for a fork of %s; begin each with fromSandbox(\"%s\")"
                    .formatted(source, source.name()));
        }
        SandboxOperations.require(source, "fork", Phase.PENDING, Phase.RUNNING, Phase.PAUSED);
        Resource capture = temporaries.snapshot(source, null, SnapshotType.MEMORY);
        try {
            return temporaries.createAll(drafts.stream()
                    .map(draft -> draft.restoring(capture.name()))
                    .toList());
        } finally {
            discard(capture);
        }
    }

    /** A failure here must neither lose the forks nor hide why there are none. */
    private void discard(Resource capture) {
        try {
            temporaries.delete(capture);
        } catch (SandglassException e) {
            log.warn("Could not delete {}, which is left to expire: {}", capture, e.getMessage());
        }
    }
}
