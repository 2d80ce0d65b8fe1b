package dev.sandglass.client;

import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.draft.PoolDraft;

/** What SandboxPool to create. It is immutable: each method returns another request. */
public final class PoolRequest {
    final PoolDraft draft;

    private PoolRequest(PoolDraft draft) {
        this.draft = draft;
    }

    /**
     * A pool of at most so many members, leased and warm together.
     *
     * @throws IllegalArgumentException for a size outside 0 to 10,000, or members that have a name or volumes, or that
     *     are not from an image or a snapshot
     */
    public static PoolRequest of(SandboxRequest members, int size) {
        return new PoolRequest(ClockHandle.checked(() -> new PoolDraft(null, members.toDraft(), size, null, false)));
    }

    /** Without a name, each pool gets a new one. */
    public PoolRequest name(String name) {
        return new PoolRequest(
                new PoolDraft(Kind.POOL.checked(name), draft.members(), draft.size(), draft.warm(), draft.frozen()));
    }

    /**
     * Sets how many ready, unleased members to keep. The default is 1.
     *
     * @throws IllegalArgumentException outside 0 to the size
     */
    public PoolRequest warm(int members) {
        return new PoolRequest(ClockHandle.checked(
                () -> new PoolDraft(draft.name(), draft.members(), draft.size(), members, draft.frozen())));
    }

    /** Keeps warm members paused, with their clocks stopped, until they are leased. */
    public PoolRequest frozen() {
        return new PoolRequest(new PoolDraft(draft.name(), draft.members(), draft.size(), draft.warm(), true));
    }
}
