package dev.sandglass.node.snapshot.data;

import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Tells whether a snapshot's data is still wanted. */
public interface WantedSnapshots {
    /** Answer false only from the API server itself: a cache may not yet know a new snapshot. */
    boolean isWanted(SnapshotId id) throws IOException;

    /** Asks about all before the caller acts on any. */
    default Set<SnapshotId> unwantedOf(Collection<SnapshotId> ids) throws IOException {
        Set<SnapshotId> unwanted = new HashSet<>();
        for (SnapshotId id : ids) {
            if (!isWanted(id)) {
                unwanted.add(id);
            }
        }
        return unwanted;
    }
}
