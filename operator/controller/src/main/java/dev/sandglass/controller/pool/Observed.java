package dev.sandglass.controller.pool;

import dev.sandglass.controller.node.Nodes;
import dev.sandglass.controller.pod.PodView;
import dev.sandglass.controller.pod.Surroundings;
import dev.sandglass.controller.snapshot.SnapshotView;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster holds for a pool.
 *
 * @param snapshot the one that the spec names
 */
record Observed(
        Census census,
        @Nullable SnapshotView snapshot,
        Nodes nodes,
        Function<PodView, Surroundings> surroundings,
        @Nullable Refusal refusal) {}
