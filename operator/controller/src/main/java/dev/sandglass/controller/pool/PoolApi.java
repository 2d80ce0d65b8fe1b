package dev.sandglass.controller.pool;

import dev.sandglass.api.pool.PoolStatus;
import dev.sandglass.api.pool.SandboxPool;
import dev.sandglass.controller.status.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The requests that pools make. Reads come from the API server, and each write is locked to the version given. */
interface PoolApi {
    @Nullable
    SandboxPool getPool(ResourceID pool);

    PodList listMembers(ResourceID pool);

    @Nullable
    Pod getPod(ResourceID pod);

    Pod create(Pod pod);

    Pod patchMetadata(Pod pod, Map<String, Object> fields);

    /** A pod that has gone already is no failure. */
    void delete(Pod pod);

    SandboxPool writeStatus(SandboxPool pool, PoolStatus status);

    /** Records an Event. */
    void tell(SandboxPool pool, Verdict verdict);
}
